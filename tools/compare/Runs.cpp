#include "compare/Runs.h"

#include "compare/Numbered.h"
#include "compare/Successors.h"
#include "estimate/Warnings.h"
#include "format/Inputs.h"
#include <map>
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

RunTrees treesOfRuns(const Runs &Compared, ArrayRef<size_t> Threads) {
  RunTrees Trees(Compared.size());
  for (size_t Index : Threads) {
    const Thread &Running = Compared.Both.Threads[Index];
    Trees[Compared.runOf(Running)].push_back(&Running.Tree);
  }
  return Trees;
}

Expected<Runs> readRuns(const BaseAndNew<std::vector<std::string>> &Arguments,
                        Reading How) {
  Runs Compared;
  BaseAndNew<Profile> Sides;
  size_t Run = 0;
  for (bool IsNew : {false, true}) {
    ProfileReader Reader(How);
    size_t Earlier = Compared.RunOfProcess.size();
    Compared.Count[IsNew] = Arguments[IsNew].size();
    for (const std::string &Argument : Arguments[IsNew]) {
      Expected<std::vector<std::string>> Paths = findInputs(Argument);
      if (!Paths)
        return Paths.takeError();
      if (Error Failure = Reader.addFiles(*Paths))
        return Failure;
      Compared.RunOfProcess.resize(Earlier + Reader.processes(), Run++);
    }
    Sides[IsNew] = Reader.take();
  }
  renumber(Sides, Compared.Count);
  ProfileReader Reader(How);
  Reader.append(std::move(Sides.Base));
  Reader.append(std::move(Sides.New));
  Compared.Both = Reader.take();
  warnAboutSide(Compared, false);
  warnAboutSide(Compared, true);
  matchFunctions(Compared);
  return Compared;
}

void matchFunctions(Runs &Compared) {
  assert(Compared.RunOfProcess.size() == Compared.Both.Processes.size() &&
         "each process has a run");
  assert(is_sorted(Compared.RunOfProcess) && "the base runs come first");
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
    assert(Successors[Successors[Old]] == Successors[Old] &&
           "a successor has none of its own");
    Labels[Old] = Labels[Successors[Old]];
    if (Both.Functions[Old].Name != Kept[Labels[Old]].Name)
      Compared.Renamed.emplace_back(Labels[Old], Both.Functions[Old]);
  }

  Both.Functions = std::move(Kept);
  Both.relabel(Labels);
  assert(Both.isWellFormed() && "a label was not replaced");
}

} // namespace ppprofiler
