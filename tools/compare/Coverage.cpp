#include "compare/Coverage.h"

#include "support/Failure.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

using namespace llvm;

namespace ppprofiler {

using Programs = std::set<std::string>;

static Programs lackedBy(const Programs &New, const Programs &Base) {
  Programs Missing = set_difference(Base, New);
  // Where every name differs, these are the same programs under other names.
  if (Missing.size() == Base.size() && New.size() == Base.size())
    return {};
  return Missing;
}

std::string missingPrograms(const Runs &Compared) {
  std::vector<Programs> OfRun(Compared.Count.Base + Compared.Count.New);
  BaseAndNew<Programs> OfSide;
  bool IsByTest = bothHaveTests(Compared);
  for (auto [Subject, Run] :
       zip(Compared.Both.Processes, Compared.RunOfProcess)) {
    // A CSV file names no program.
    if (Subject.Command.empty())
      return {};
    // A test that CTest no longer has is listed as removed.
    if (IsByTest && !Subject.Facts.Test.empty())
      continue;
    OfRun[Run].insert(Subject.program());
    OfSide[Compared.isNew(Run)].insert(Subject.program());
  }
  Programs Missing = lackedBy(OfSide.New, OfSide.Base);
  // One repeat without a program would lower the mean.
  Programs Always = OfRun.front();
  for (const Programs &Own : ArrayRef(OfRun).take_front(Compared.Count.Base))
    Always = set_intersection(Always, Own);
  for (const Programs &Own : drop_begin(OfRun, Compared.Count.Base))
    Missing.merge(lackedBy(Own, Always));
  if (Missing.empty())
    return {};
  return "new: no profile of " + join(Missing, ", ") + ", which the base has";
}

Error checkCounts(const Runs &Compared, Metric Which) {
  if (Error Failure = Compared.Both.require(Which))
    return Failure;
  if (!CountedMetrics.contains(Which))
    return Error::success();
  std::vector<BaseAndNew<bool>> Lacks(Compared.Both.Functions.size());
  for (auto [Subject, Run] :
       zip(Compared.Both.Processes, Compared.RunOfProcess))
    for (Label Own : Subject.FunctionsWithoutCounts)
      Lacks[Own][Compared.isNew(Run)] = true;
  for (const Thread &Running : Compared.Both.Threads) {
    bool IsNew = Compared.isNew(Compared.runOf(Running));
    for (const CallNode &Node : drop_begin(Running.Tree.Nodes))
      if (Lacks[Node.Callee][!IsNew] && !Lacks[Node.Callee][IsNew])
        return failure("the gate cannot judge these runs: " +
                       Compared.Both.Functions[Node.Callee].Name + " has no '" +
                       describe(Which).Name + "' in the " +
                       (IsNew ? "base" : "new") + " runs; " +
                       describe(Which).Remedy);
  }
  return Error::success();
}

static bool wasCutShort(const Process &Subject) {
  return Subject.End == format::Ending::Unknown ||
         Subject.End == format::Ending::Abort;
}

Error checkCoverage(const Runs &Compared, const View &Shown,
                    const Assessment &Known, Verdict Answer) {
  auto Refuse = [](const Twine &Reason) {
    return failure("the gate cannot judge these runs: " + Reason);
  };
  if (std::string Missing = missingPrograms(Compared); !Missing.empty())
    return Refuse(Missing +
                  "; if it was removed on purpose, accept a new baseline");
  if (!Known.tests().empty() &&
      none_of(Known.tests(),
              [](const TestChange &One) { return One.Subject.isInBoth(); }))
    return Refuse("the two sides have no test in common; if all were renamed, "
                  "accept a new baseline");
  if (Shown.hasFocus() && lacksPaths(Compared))
    return Refuse("--focus needs every call path; raise PPPROFILER_MAX_SIZE, "
                  "and build both sides at one level");

  // A server may always end by a signal.
  Programs CutShortInBase;
  for (auto [Subject, Run] :
       zip(Compared.Both.Processes, Compared.RunOfProcess)) {
    bool IsNew = Compared.isNew(Run);
    // Growth that shows despite the new side's losses is real, and so is no
    // growth despite the base's.
    if (IsNew != (Answer == Verdict::Fail)) {
      if (Subject.Losses & format::LossCalls)
        return Refuse(Subject.Source +
                      " lacks some calls; raise "
                      "PPPROFILER_MAX_SIZE, or make room for the file");
      for (const Module &Loaded : Subject.Modules)
        if (Loaded.IsOfOtherVersion)
          return Refuse(Subject.Source +
                        " lacks the calls of code that another version "
                        "compiled; rebuild " +
                        Loaded.Path);
      if (IsNew && wasCutShort(Subject) &&
          !CutShortInBase.count(Subject.program()))
        return Refuse(Subject.Source +
                      " is from a process that crashed, aborted or was killed, "
                      "unlike in the base run");
    }
    if (Subject.Losses & format::LossTraceStart)
      return Refuse(Subject.Source + " is a trace that holds only the end of "
                                     "its run; raise PPPROFILER_TRACE_SIZE");
    if (!IsNew && wasCutShort(Subject))
      CutShortInBase.insert(Subject.program());
  }
  return Error::success();
}

} // namespace ppprofiler
