#include "ProbePlan.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ppprofiler {

/// More code than this between two hooks is worth timing.
static constexpr unsigned MaxInstructionsInRun = 48;
/// Keeps a site's steps within its 16-bit counts.
static constexpr unsigned MaxEventsInRun = 4096;
static constexpr uint64_t MaxInlineCopyBytes = 128;

bool isRealCall(const Instruction &I) {
  if (const auto *Copy = dyn_cast<MemIntrinsic>(&I)) {
    const auto *Size = dyn_cast<ConstantInt>(Copy->getLength());
    return !Size || Size->getValue().ugt(MaxInlineCopyBytes);
  }
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->isInlineAsm() || asHook(I))
    return false;
  switch (Call->getIntrinsicID()) {
  case Intrinsic::not_intrinsic:
  case Intrinsic::cos:
  case Intrinsic::exp:
  case Intrinsic::exp2:
  case Intrinsic::log:
  case Intrinsic::log10:
  case Intrinsic::log2:
  case Intrinsic::pow:
  case Intrinsic::sin:
  case Intrinsic::tan:
  case Intrinsic::eh_sjlj_setjmp:
  case Intrinsic::eh_sjlj_longjmp:
    return true;
  default:
    return false;
  }
}

ProbePlan::ProbePlan(Function &F) : Rows(F) {
  for (BasicBlock &Block : F)
    if (Rows.atStartOf(Block))
      collectRuns(Block);
  for (const Run &Events : Runs)
    planRun(Events);
}

const Scope *ProbePlan::outerLevel(const Scope *Level) const {
  do
    Level = Level->Outer;
  while (!Level->empty() && !Levels.contains(Level));
  return Level;
}

void ProbePlan::collectRuns(BasicBlock &Block) {
  const Scope *Now = Rows.atStartOf(Block);
  Levels.insert(Now);
  Run Events;
  unsigned Length = 0;
  for (Instruction &I : Block) {
    Hook Step = asHook(I);
    bool IsPoint = I.isTerminator() || isRealCall(I);
    // The outermost row always has an exit, so that it can be timed.
    bool LeavesOutermost = Step.leaves() && Rows.after(Step, Now)->empty();
    bool Stalls = isa<CallBase>(I) && cast<CallBase>(I).isInlineAsm();
    if (IsPoint || LeavesOutermost || Stalls || Length > MaxInstructionsInRun ||
        Events.size() > MaxEventsInRun)
      finishRun(Events, Now);
    if (IsPoint)
      Points[&I] = Now;
    Length = Step || Events.empty() ? 0 : Length + !I.isDebugOrPseudoInst();

    const Scope *Next = Rows.after(Step, Now);
    if (Step && Step.Enters)
      Events.push_back({&I, Step, Next});
    for (; Now->Depth > Next->Depth; Now = Now->Outer)
      Events.push_back({&I, Hook{false, Now->Top}, Now});
    Now = Next;
  }
}

void ProbePlan::finishRun(Run &Events, const Scope *AtEnd) {
  Levels.insert(AtEnd);
  SmallVector<Event *, 8> Entered;
  for (Event &Each : Events) {
    if (!Each.Step.Enters) {
      if (!Entered.empty())
        Each.Balanced = Entered.pop_back_val()->Balanced = true;
      continue;
    }
    // The probe looks its row up under the current one, which must be exact.
    if (Entered.empty())
      Levels.insert(Each.Stack->Outer);
    Entered.push_back(&Each);
  }
  if (!Events.empty())
    Runs.push_back(std::exchange(Events, {}));
}

void ProbePlan::planRun(const Run &Events) {
  // Whether the last action is a probe of this run that can take more steps.
  bool InProbe = false;
  for (const Event &Each : Events) {
    if (!Each.Step.Enters && !Each.Balanced) {
      InProbe = false;
      if (Levels.contains(Each.Stack))
        Actions.push_back({Each.Source, Each.Stack, nullptr, {}});
      continue;
    }
    bool StaysOpen = !Each.Balanced;
    if (!InProbe || (StaysOpen && Actions.back().Level))
      Actions.push_back({Each.Source, nullptr, Each.Stack->Outer, {}});
    InProbe = true;
    Actions.back().Steps.push_back(Each.Step);
    if (StaysOpen && Levels.contains(Each.Stack))
      Actions.back().Level = Each.Stack;
  }
}

} // namespace ppprofiler
