#include "compare/Runs.h"

#include "analysis/Names.h"
#include "format/Inputs.h"
#include "format/Warnings.h"
#include "support/Text.h"
#include <map>
#include <numeric>
#include <set>

using namespace llvm;

namespace ppprofiler {

static void warnAboutSide(Runs &Compared, bool IsNew) {
  ArrayRef<Process> Processes = Compared.Both.Processes;
  size_t BaseProcesses = count_if(
      Compared.RunOfProcess, [&](size_t Run) { return !Compared.isNew(Run); });
  std::vector<std::string> Warnings =
      warningsAbout(IsNew ? Processes.drop_front(BaseProcesses)
                          : Processes.take_front(BaseProcesses));

  std::map<size_t, std::set<std::string>> ProgramsOfRun;
  for (auto [Subject, Run] : zip(Processes, Compared.RunOfProcess))
    if (Compared.isNew(Run) == IsNew)
      ProgramsOfRun[Run].insert(Subject.Command.empty() ? ""
                                                        : Subject.program());
  if (any_of(ProgramsOfRun, [&](const auto &Run) {
        return Run.second != ProgramsOfRun.begin()->second;
      }))
    Warnings.emplace_back("different programs are averaged as repeats of one "
                          "run; to add them up, name their directory");
  for (const std::string &Warning : Warnings)
    Compared.Both.Warnings.push_back((IsNew ? "new: " : "base: ") + Warning);
}

Expected<Runs> readRuns(const BaseAndNew<std::vector<std::string>> &Arguments,
                        Detail Kept) {
  Runs Compared;
  ProfileReader Reader(Kept);
  size_t Run = 0;
  for (bool IsNew : {false, true}) {
    Compared.Count[IsNew] = Arguments[IsNew].size();
    for (const std::string &Argument : Arguments[IsNew]) {
      Expected<std::vector<std::string>> Paths = findInputs(Argument);
      if (!Paths)
        return Paths.takeError();
      if (Error Failure = Reader.addFiles(*Paths))
        return Failure;
      Compared.RunOfProcess.resize(Reader.processes(), Run++);
    }
  }
  Compared.Both = Reader.take();
  warnAboutSide(Compared, false);
  warnAboutSide(Compared, true);
  matchFunctions(Compared);
  return Compared;
}

// Ever looser ways to recognise a function. An empty key matches nothing.

static std::string bySymbolAndFile(const Function &Subject) {
  return baseName(Subject.File).str() + "/" + Subject.Symbol;
}

static std::string bySymbol(const Function &Subject) { return Subject.Symbol; }

static std::string byNameAlone(const Function &Subject) {
  // Where a copy replaces a move, another overload is called: that is the news.
  NameParts Parts(Subject);
  if (Parts.copiesOrMoves() || Parts.isStandardLibrary())
    return {};
  return Parts.Qualified + Parts.Suffix;
}

/// For each function, the one that it became, which is mostly itself.
static std::vector<Label> findSuccessors(const Runs &Compared) {
  const std::vector<Function> &Functions = Compared.Both.Functions;
  std::vector<BaseAndNew<bool>> Unmatched(Functions.size());
  for (const Thread &Running : Compared.Both.Threads)
    for (const CallNode &Node : drop_begin(Running.Tree.Nodes))
      Unmatched[Node.Callee][Compared.isNew(Compared.runOf(Running))] = true;
  std::vector<Label> Successors(Functions.size());
  std::iota(Successors.begin(), Successors.end(), 0);
  std::vector<Label> ByPlace = Successors;
  std::sort(ByPlace.begin(), ByPlace.end(), [&](Label A, Label B) {
    return std::tie(Functions[A].File, Functions[A].Line, A) <
           std::tie(Functions[B].File, Functions[B].Line, B);
  });

  for (auto *KeyOf : {bySymbolAndFile, bySymbol, byNameAlone}) {
    std::map<std::string, BaseAndNew<std::vector<Label>>> Groups;
    for (Label Index : ByPlace)
      if (Unmatched[Index].Base != Unmatched[Index].New)
        Groups[KeyOf(Functions[Index])][Unmatched[Index].New].push_back(Index);
    Groups.erase("");
    for (const auto &[Key, Alike] : Groups) {
      if (Alike.Base.size() != Alike.New.size())
        continue;
      for (auto [Old, New] : zip(Alike.Base, Alike.New)) {
        Successors[Old] = New;
        Unmatched[Old] = Unmatched[New] = {};
      }
    }
  }
  return Successors;
}

void matchFunctions(Runs &Compared) {
  Profile &Both = Compared.Both;
  std::vector<Label> Successors = findSuccessors(Compared);
  std::vector<Label> Labels(Successors.size());
  std::vector<Function> Kept;
  for (Label Old = 0; Old < Labels.size(); ++Old) {
    if (Successors[Old] != Old)
      continue;
    Labels[Old] = static_cast<Label>(Kept.size());
    Kept.push_back(Both.Functions[Old]);
  }
  for (Label Old = 0; Old < Labels.size(); ++Old) {
    Labels[Old] = Labels[Successors[Old]];
    if (Both.Functions[Old].Name != Kept[Labels[Old]].Name)
      Compared.Renamed.emplace_back(Labels[Old], Both.Functions[Old].Name);
  }

  Both.Functions = std::move(Kept);
  Both.relabel(Labels);
}

} // namespace ppprofiler
