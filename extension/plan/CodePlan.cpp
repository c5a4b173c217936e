#include "plan/CodePlan.h"

#include "abi/ProbeAbi2.h"
#include "analysis/Calls.h"
#include "analysis/Loops.h"
#include "analysis/Options.h"
#include "analysis/TailCalls.h"
#include "analysis/Unwinding.h"
#include "plan/Counts.h"
#include "plan/EventTable.h"
#include "plan/Work.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Debug.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#define DEBUG_TYPE "ppprofiler"

using namespace llvm;

STATISTIC(NumMomentary, "Number of functions whose entry is their exit");
STATISTIC(NumEventPoints, "Number of points that enter or leave scopes");
STATISTIC(NumSites, "Number of call sites");

namespace ppprofiler {

/// More code than this between two hooks is worth timing.
static constexpr unsigned MaxInstructionsInRun = 48;

static constexpr int MaxCallsOfWrapper = 3;

namespace {

class Planner {
public:
  Planner(Function &F, SourceFunction Own, const ModuleFacts &Facts,
          const TargetLibraryInfo &Library, CodePlan &Plan)
      : F(F), Facts(Facts), Library(Library), Plan(Plan), Open(F),
        Table(Plan, Open.outermost(), Own) {}

  void run();

private:
  /// Hooks with nothing between them that could see which scope is open. They
  /// become one event, at the last of them.
  struct Run {
    const Scope *From = nullptr;
    Instruction *Last = nullptr;
    SmallVector<abi2::Step, 8> Steps;
    unsigned Gap = 0;
  };

  void planBlock(BasicBlock &Block);
  void finishRun(Run &Hooks, const Scope *To, uint8_t Flags = 0);
  void planCall(CallBase &Call, const Scope *Now);
  void planSlots(PlannedSite &Site, const Scope *Now);
  void planTargets(PlannedSite &Site);
  void planRequestsAround(PlannedSite &Site, const Scope *Now);
  bool gainsByJump(CallInst &Call, const LibraryFunction &Known) const;
  void planRequest(CallBase &Call, const Scope *Now);
  void planEdges();
  void foldExitIntoEntry();

  Function &F;
  const ModuleFacts &Facts;
  const TargetLibraryInfo &Library;
  CodePlan &Plan;
  OpenScopes Open;
  EventTable Table;
  SmallVector<std::pair<BasicBlock *, const Scope *>> AtEnd;
  bool HasEntry = false;
  bool IsWrapper = false;
  /// Such a function admits no landing pad, so an exception skips its exit.
  bool HasFunclets = usesFunclets(F);
};

} // namespace

void Planner::finishRun(Run &Hooks, const Scope *To, uint8_t Flags) {
  if (!HasEntry) {
    HasEntry = true;
    Table.setEntry(Facts.CalledDirectly.contains(&F), Hooks.Steps, To, Flags);
  } else if (!Hooks.Steps.empty() || Flags) {
    Plan.Points.push_back(
        {Hooks.Last, Table.steps(Hooks.From, Hooks.Steps, To, Flags)});
  }
  Hooks = Run();
  Hooks.From = To;
}

void Planner::planBlock(BasicBlock &Block) {
  const Scope *Now = Open.atStartOf(Block);
  Instruction *Last = Block.getTerminator();
  Instruction *WayOut =
      isa<ReturnInst, ResumeInst>(Last) ? &lastPointBefore(*Last) : nullptr;
  Run Hooks;
  Hooks.From = Now;
  for (Instruction &I : Block) {
    if (Hook Step = asHook(I)) {
      const Scope *Next = Open.after(Step, Now);
      if (Hooks.Steps.size() > EventTable::MaxStepsInRun)
        finishRun(Hooks, Now);
      Table.appendSteps(Now, Next, Hooks.Steps);
      Now = Next;
      Hooks.Last = &I;
      Hooks.Gap = 0;
      continue;
    }
    auto *Call = dyn_cast<CallBase>(&I);
    bool Calls = isRealCall(I);
    Hooks.Gap += !I.isDebugOrPseudoInst();
    if (Calls || (Call && Call->isInlineAsm()) || asLoopMark(I) ||
        Hooks.Gap > MaxInstructionsInRun || (&I == Last && !WayOut))
      finishRun(Hooks, Now);
    if (Calls && Call->getCalledOperand()->getName() == RequestName)
      planRequest(*Call, Now);
    else if (Calls)
      planCall(*Call, Now);
    else if (asLoopMark(I))
      Plan.Loops.push_back(Table.loopAt(I, Now));
    if (&I != WayOut)
      continue;
    Hooks.Last = &I;
    Table.appendExit(Now, Hooks.Steps);
    Now = Open.outermost();
    finishRun(Hooks, Now, abi2::EventEnds | (Calls ? abi2::EventJumps : 0));
  }
  AtEnd.emplace_back(&Block, Now);
}

void Planner::planRequest(CallBase &Call, const Scope *Now) {
  // The header passes constants, and its calls are never merged.
  auto *Number = dyn_cast<ConstantInt>(Call.getArgOperand(0));
  auto Kind = static_cast<abi::Request>(Number ? Number->getZExtValue() : 0);
  Plan.ChangesBlock |= !Plan.IsFlat && abi::changesContext(Kind);
  Plan.Requests.push_back({&Call, Table.request(Kind, Now)});
}

/// A call that ends a small function may be all that it needs a frame for.
bool Planner::gainsByJump(CallInst &Call, const LibraryFunction &Known) const {
  if (!IsWrapper || !Call.isTailCall() || Call.isMustTailCall() ||
      Known.makesRequests())
    return false;
  std::optional<ReturnPath> Path = ReturnPath::after(Call);
  return Path && Path->allowsJump();
}

void Planner::planCall(CallBase &Call, const Scope *Now) {
  PlannedSite &Site = Plan.Sites.emplace_back();
  Site.Call = &Call;
  Site.Scope = Table.indexOf(Now);
  Site.Location = Table.locationIn(Now, Call);
  Site.Known = describeCall(Call, Library);
  if (omits(Part::Waits))
    Site.Known.Blocks = Site.Known.Wakes = Contention::Never;
  const Function *Callee = namedCallee(Call);
  if (Call.isIndirectCall()) {
    Site.Flags = abi2::SiteIndirect;
    Site.SlotCount = abi2::SlotsOfIndirectCall;
  } else if (Callee && Facts.Probed.contains(Callee)) {
    Site.Callee = Facts.Probed.lookup(Callee);
  } else {
    Site.Flags = abi2::SiteMayBeLibrary | Site.Known.Flags;
    if (Site.Known.Blocks != Contention::Never)
      Site.Flags |= abi2::SiteMayBlock;
  }
  if (!Plan.IsFlat)
    planSlots(Site, Now);
  else if (Call.isIndirectCall())
    planTargets(Site);
  planRequestsAround(Site, Now);
}

void Planner::planTargets(PlannedSite &Site) {
  Site.Slot = Plan.CounterCount;
  Plan.CounterCount += abi2::CountersOfTargets;
  Site.NewTarget = Plan.Events.size();
  PlannedEvent &Event = Plan.Events.emplace_back();
  Event.Kind = abi2::EventKind::NewTarget;
  Event.Number = Site.Slot;
}

void Planner::planSlots(PlannedSite &Site, const Scope *Now) {
  CallBase &Call = *Site.Call;
  const Function *Callee = namedCallee(Call);
  auto *Plain = dyn_cast<CallInst>(&Call);
  Site.MayHaveProbes = !staysInLibrary(Call, Library);
  if (Plain && (Facts.CyclicTailCalls.contains(Plain) ||
                gainsByJump(*Plain, Site.Known)))
    Site.Jump = Table.exit(Now, abi2::EventJumps);
  if (Plain && !HasFunclets && mayUnwindToCaller(*Plain))
    Site.Unwinding = Table.exit(Now, 0);
  abi2::SlotKind Kind = abi2::SlotKind::Call;
  if (Callee && Facts.CalledDirectly.contains(Callee))
    Kind = abi2::SlotKind::DirectCall;
  else if (Site.Jump != NoIndex || Call.isMustTailCall())
    Kind = abi2::SlotKind::TailCall;
  Site.Slot = Plan.Slots.size();
  Plan.Slots.insert(Plan.Slots.end(), Site.SlotCount,
                    abi2::makeSlotInfo(Site.Scope, Kind) |
                        (Call.isIndirectCall() ? abi2::SlotIndirect : 0));
}

void Planner::planRequestsAround(PlannedSite &Site, const Scope *Now) {
  using abi::Request;
  const LibraryFunction &Known = Site.Known;
  auto Told = [&](std::optional<Request> Kind) {
    // These only mend a path.
    bool IsIdle =
        Plan.IsFlat && (Kind == Request::Jump || Kind == Request::Switched);
    return Kind && !IsIdle ? Table.request(*Kind, Now) : NoIndex;
  };
  Site.Before = Told(Known.Before);
  Site.After = Told(Known.After);

  unsigned Index = Plan.Sites.size() - 1;
  if (Known.Wakes != Contention::Never)
    Site.Release = Table.request(
        Known.Wakes == Contention::Always ? Request::Signal : Request::Release,
        Now, Index);
  if (Known.Blocks == Contention::MutexIsTaken)
    Site.WaitFound = Table.request(Request::LockWaitFound, Now, Index);
  if (Known.Blocks == Contention::Never)
    return;
  Site.WaitBegin =
      Told(Known.WaitsForLock ? Request::LockWaitBegin : Request::WaitBegin);
  // Flat code has no position that would tell which call has waited.
  Site.WaitEnd =
      Known.WaitsForLock
          ? Table.request(Request::LockWaitEnd, Now, Index)
          : Table.request(Request::WaitEnd, Now, Plan.IsFlat ? Index : 0);
}

static bool canSplitEdgesOf(const BasicBlock *From) {
  return !isa<IndirectBrInst, CallBrInst>(From->getTerminator());
}

/// Leaves the scopes that are open at the end of a block, and not in the next.
void Planner::planEdges() {
  // Splitting a landing pad moves its other edges, so they are found afresh.
  struct Edges {
    SmallSetVector<BasicBlock *, 2> Sources;
    unsigned FirstSuccessorIndex = 0;
  };
  MapVector<std::pair<BasicBlock *, const Scope *>, Edges> Narrowing;
  for (auto [Block, From] : AtEnd) {
    for (auto [Index, Next] : enumerate(successors(Block))) {
      if (Open.atStartOf(*Next) == From)
        continue;
      Edges &Known = Narrowing[{Next, From}];
      if (Known.Sources.empty())
        Known.FirstSuccessorIndex = Index;
      Known.Sources.insert(Block);
    }
  }
  std::vector<EventPoint> OnEdges;
  for (auto &[Key, Group] : Narrowing) {
    auto [Target, From] = Key;
    // The next event says which scope it starts from, which ends the others.
    if (!all_of(Group.Sources, canSplitEdgesOf) ||
        (Target->isEHPad() && !Target->isLandingPad()))
      continue;
    BasicBlock *Now = Group.Sources.front()->getTerminator()->getSuccessor(
        Group.FirstSuccessorIndex);
    if (!Now->hasNPredecessors(Group.Sources.size()))
      Now = SplitBlockPredecessors(Now, Group.Sources.getArrayRef(), ".ppp");
    const Scope *To = Open.atStartOf(*Target);
    SmallVector<abi2::Step, 8> Steps;
    Table.appendSteps(From, To, Steps);
    OnEdges.push_back(
        {&*Now->getFirstInsertionPt(), Table.steps(From, Steps, To, 0)});
  }
  Plan.Points.insert(Plan.Points.begin(), OnEdges.begin(), OnEdges.end());
}

/// A short function that calls nothing is over before any clock could tell, so
/// it needs no code at its exits, however many branches lead there.
void Planner::foldExitIntoEntry() {
  if (Plan.IsFlat || Plan.isMomentary() || Plan.entry().To != 0 ||
      !Plan.Sites.empty() || !Plan.Loops.empty() || !Plan.Requests.empty() ||
      !isMomentary(F))
    return;
  SmallVector<abi2::Step, 1> Exit;
  Table.appendExit(Open.outermost(), Exit);
  if (any_of(Plan.Points, [&](const EventPoint &Point) {
        return ArrayRef(Plan.Events[Point.Event].Steps) != ArrayRef(Exit);
      }))
    return;
  Plan.Points.clear();
  Plan.Slots.clear();
  Plan.Events.resize(1);
  Plan.Events.front().Steps.append(Exit);
  Plan.Events.front().Flags |= abi2::EventEnds;
}

void Planner::run() {
  IsWrapper = !omits(Part::Jumps) && !F.hasOptSize() &&
              count_if(instructions(F), isRealCall) <= MaxCallsOfWrapper;
  for (BasicBlock &Block : F)
    if (Open.atStartOf(Block))
      planBlock(Block);
  planEdges();
  foldExitIntoEntry();
  // The hooks are about to go.
  for (EventPoint &Point : Plan.Points)
    while (asHook(*Point.Before))
      Point.Before = Point.Before->getNextNode();
}

/// Erases F's own entry hook, if that is its only one and is sure to run first.
/// Otherwise recursion has become a loop, and Own is like an inlined function.
static bool takeOwnEntry(Function &F, SourceFunction Own) {
  SmallVector<Instruction *, 1> Entries;
  for (Instruction &I : instructions(F))
    if (Hook Step = asHook(I); Step.Enters && Step.Subject == Own)
      Entries.push_back(&I);
  if (Entries.size() != 1)
    return Entries.empty();
  if (!Entries.front()->getParent()->isEntryBlock())
    return false;
  Entries.front()->eraseFromParent();
  return true;
}

CodePlan planCode(Function &F, SourceFunction Own, const ModuleFacts &Facts,
                  const TargetLibraryInfo &Library) {
  if (!F.doesNotThrow() && !Facts.IsFlat)
    landUnmatchedExceptions(F);
  if (Own && !takeOwnEntry(F, Own))
    Own = SourceFunction();
  CodePlan Plan;
  Plan.IsFlat = Facts.IsFlat;
  Plan.CounterCount = Plan.IsFlat ? abi2::EntryCounter + 1 : 0;
  Planner(F, Own, Facts, Library, Plan).run();
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (asHook(I))
      I.eraseFromParent();

  PointIndex Index(Plan);
  if (!Plan.IsFlat)
    planPositions(F, Index, Plan);
  planCounts(F, Index, Plan);
  estimateWork(F, Index, Plan);

  NumMomentary += Plan.isMomentary();
  NumEventPoints += Plan.Points.size();
  NumSites += Plan.Sites.size();
  LLVM_DEBUG(dbgs() << "ppprofiler: " << F.getName() << " has "
                    << Plan.Scopes.size() << " scopes, " << Plan.Slots.size()
                    << " slots and " << Plan.CounterCount << " counters\n");
  return Plan;
}

} // namespace ppprofiler
