#include "plan/CodePlan.h"

#include "abi/ProbeAbi.h"
#include "analysis/Calls.h"
#include "analysis/FrontendMarks.h"
#include "analysis/LoopHooks.h"
#include "analysis/Loops.h"
#include "analysis/TailCalls.h"
#include "analysis/Unwinding.h"
#include "plan/Counts.h"
#include "plan/EventTable.h"
#include "plan/Labels.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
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

  void run(const TargetTransformInfo &Costs);

private:
  /// Hooks with nothing between them that could see which scope is open. They
  /// become one event, at the last of them.
  struct Run {
    const Scope *From = nullptr;
    Instruction *Last = nullptr;
    SmallVector<abi::Step, 8> Steps;
    /// Of the hooks that enter.
    SmallVector<const DILocation *, 4> Locations;
    unsigned Gap = 0;
  };

  void planBlock(BasicBlock &Block);
  void finishRun(Run &Hooks, const Scope *To, uint8_t Flags = 0);
  void planCall(CallBase &Call, const Scope *Now);
  void planSlots(PlannedSite &Site, const Scope *Now);
  void planFlatCall(PlannedSite &Site);
  void planRequestsAround(PlannedSite &Site, const Scope *Now);
  bool gainsByJump(CallInst &Call, const LibraryFunction &Known) const;
  void planRequest(CallBase &Call, const Scope *Now);
  void planRepeat(Instruction &Mark, const Scope *Now);
  void planEdges();
  void foldExitIntoEntry();

  Function &F;
  const ModuleFacts &Facts;
  const TargetLibraryInfo &Library;
  CodePlan &Plan;
  OpenScopes Open;
  EventTable Table;
  SmallVector<std::pair<BasicBlock *, const Scope *>> AtEnd;
  std::vector<ScopedInstruction> OwnCode;
  bool HasEntry = false;
  bool IsWrapper = false;
  bool AdmitsPads = admitsCleanupPads(F);
};

} // namespace

void Planner::finishRun(Run &Hooks, const Scope *To, uint8_t Flags) {
  if (!HasEntry) {
    HasEntry = true;
    Table.setEntry(Facts.CalledDirectly.contains(&F), Hooks.Steps, To, Flags);
    if (Plan.Scopes.front().Subject)
      Plan.Events.front().Hooks.push_back(nullptr);
    Plan.Events.front().Hooks.append(Hooks.Locations);
  } else if (!Hooks.Steps.empty() || Flags) {
    EventIndex Event = Table.steps(Hooks.From, Hooks.Steps, To, Flags);
    Plan.Events[Event].Hooks.assign(Hooks.Locations);
    Plan.Points.push_back({Hooks.Last, Event});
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
      if (Step.Enters)
        Hooks.Locations.push_back(I.getDebugLoc());
      Now = Next;
      Hooks.Last = &I;
      Hooks.Gap = 0;
      continue;
    }
    auto *Call = dyn_cast<CallBase>(&I);
    bool Calls = isRealCall(I);
    Hooks.Gap += !I.isDebugOrPseudoInst();
    if (Calls || (Call && Call->isInlineAsm()) || asLoopMark(I) ||
        asRepeatMark(I) || Hooks.Gap > MaxInstructionsInRun ||
        (&I == Last && !WayOut))
      finishRun(Hooks, Now);
    if (Calls && Call->getCalledOperand()->getName() == RequestName)
      planRequest(*Call, Now);
    else if (Calls)
      planCall(*Call, Now);
    else if (asLoopMark(I))
      Plan.Loops.push_back(Table.loopAt(I, Now));
    else if (asRepeatMark(I))
      planRepeat(I, Now);
    if (bool IsSite = !Plan.Sites.empty() && Plan.Sites.back().Call == &I;
        IsSite || !Call || Call->isInlineAsm() || isa<IntrinsicInst>(Call))
      OwnCode.push_back({&I, Table.indexOf(Now),
                         IsSite ? unsigned(Plan.Sites.size() - 1) : NoIndex});
    if (&I != WayOut)
      continue;
    Hooks.Last = &I;
    Table.appendExit(Now, Hooks.Steps);
    Now = Open.outermost();
    finishRun(Hooks, Now, abi::EventEnds | (Calls ? abi::EventJumps : 0));
  }
  assert(Hooks.Steps.empty() && "a run of hooks ends with its block");
  AtEnd.emplace_back(&Block, Now);
}

void Planner::planRepeat(Instruction &Mark, const Scope *Now) {
  SmallVector<abi::Step, 8> Steps;
  const Scope *Inside = Now;
  for (Hook Each : hooksOf(Mark)) {
    const Scope *Next = Open.after(Each, Inside);
    Table.appendSteps(Inside, Next, Steps);
    Inside = Next;
  }
  assert(Inside == Now && "the hooks of a mark are balanced");
  EventPoint &Point = Plan.Points.emplace_back();
  Point.Before = &Mark;
  Point.Event = Table.steps(Now, Steps, Now, 0);
  Point.Repeats = true;
  Plan.Events[Point.Event].Hooks.resize(Steps.size() / 2);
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
  const Function *Callee = namedCallee(Call);
  if (Call.isIndirectCall()) {
    Site.Flags = abi::SiteIndirect;
    Site.SlotCount = abi::SlotsOfIndirectCall;
  } else if (Callee && Facts.Probed.contains(Callee)) {
    Site.Callee = Facts.Probed.lookup(Callee);
  } else {
    Site.Flags = abi::SiteMayBeLibrary | Site.Known.Flags;
    if (Site.Known.Blocks != Contention::Never)
      Site.Flags |= abi::SiteMayBlock;
  }
  if (!Plan.IsFlat)
    planSlots(Site, Now);
  else
    planFlatCall(Site);
  planRequestsAround(Site, Now);
}

/// Whether code without probes may call F, and so no site may tell that F was
/// there once it has jumped on.
static bool isHandedToLibrary(const Function &F) {
  return any_of(F.uses(), [](const Use &Each) {
    const auto *Call = dyn_cast<CallBase>(Each.getUser());
    const Function *Callee = Call ? namedCallee(*Call) : nullptr;
    return Callee && Callee->isDeclaration() && Call->isArgOperand(&Each);
  });
}

void Planner::planFlatCall(PlannedSite &Site) {
  auto *Plain = dyn_cast<CallInst>(Site.Call);
  if (Plain && Plain->isTailCall() && ReturnPath::after(*Plain)) {
    bool KeepsFrame =
        F.getName() == "main" || Site.Known.needsItsCaller() ||
        (!Facts.CyclicTailCalls.contains(Plain) && isHandedToLibrary(F));
    if (!KeepsFrame || Plain->isMustTailCall())
      Site.Flags |= abi::SiteMayJump;
  }
  if (!Site.Call->isIndirectCall())
    return;
  assert(Plan.IsFlat && "other code tells targets apart by their slots");
  Site.Slot = Plan.CounterCount;
  Plan.CounterCount += abi::CountersOfTargets;
  Site.NewTarget = Plan.Events.size();
  PlannedEvent &Event = Plan.Events.emplace_back();
  Event.Kind = abi::EventKind::NewTarget;
  Event.FirstCounter = Site.Slot;
}

void Planner::planSlots(PlannedSite &Site, const Scope *Now) {
  assert(!Plan.IsFlat && "the calls of flat code have no slots");
  CallBase &Call = *Site.Call;
  const Function *Callee = namedCallee(Call);
  auto *Plain = dyn_cast<CallInst>(&Call);
  Site.MayHaveProbes = !staysInLibrary(Call, Library);
  if (Plain && (Facts.CyclicTailCalls.contains(Plain) ||
                gainsByJump(*Plain, Site.Known)))
    Site.Jump = Table.exit(Now, abi::EventJumps);
  if (Plain && AdmitsPads && mayUnwindToCaller(*Plain))
    Site.Unwinding = Table.exit(Now, 0);
  abi::SlotKind Kind = abi::SlotKind::Call;
  if (Callee && Facts.CalledDirectly.contains(Callee))
    Kind = abi::SlotKind::DirectCall;
  else if (Site.Jump != NoIndex || Call.isMustTailCall())
    Kind = abi::SlotKind::TailCall;
  Site.Slot = Plan.Slots.size();
  Plan.Slots.insert(Plan.Slots.end(), Site.SlotCount,
                    abi::makeSlotInfo(Site.Scope, Kind) |
                        (Call.isIndirectCall() ? abi::SlotIndirect : 0));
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
  if (Known.Blocks == Contention::Never)
    return;
  if (Known.LockWait) {
    Site.WaitBegin = Table.request(*Known.LockWait, Now, Index);
    Site.WaitEnd = Table.request(Request::LockWaitEnd, Now, Index);
    return;
  }
  // All the time of a system call is the kernel's, which a name alone must not
  // say.
  bool IsSystemCall = (Known.Flags & abi::SiteEntersKernel) &&
                      isDeclaredBySystem(*namedCallee(*Site.Call));
  // Flat code has no position that would tell which call it is.
  unsigned Which = Plan.IsFlat ? Index : 0;
  Request Buffered = Site.Call->getFunctionType()->isVarArg()
                         ? Request::VariadicBegin
                         : Request::BufferedBegin;
  Site.WaitBegin =
      Table.request(IsSystemCall ? Request::WaitBegin : Buffered, Now, Which);
  Site.WaitEnd = Table.request(
      IsSystemCall ? Request::WaitEnd : Request::BufferedEnd, Now, Which);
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
    SmallVector<abi::Step, 8> Steps;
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
  SmallVector<abi::Step, 1> Exit;
  Table.appendExit(Open.outermost(), Exit);
  if (any_of(Plan.Points, [&](const EventPoint &Point) {
        return ArrayRef(Plan.Events[Point.Event].Steps) != ArrayRef(Exit);
      }))
    return;
  Plan.Points.clear();
  Plan.Slots.clear();
  Plan.Events.resize(1);
  Plan.Events.front().Steps.append(Exit);
  Plan.Events.front().Flags |= abi::EventEnds;
}

void Planner::run(const TargetTransformInfo &Costs) {
  IsWrapper = !F.hasOptSize() &&
              count_if(instructions(F), isRealCall) <= MaxCallsOfWrapper;
  for (BasicBlock &Block : F)
    if (Open.atStartOf(Block))
      planBlock(Block);
  assert(HasEntry && "the entry block makes the first event");
  // Before any edge is split, which replaces landing pads.
  FrameTable Frames(Plan);
  planLabels(F, OwnCode, Frames, Plan);
  PieceTable Pieces(OwnCode, Costs, Frames, Plan);
  planEdges();
  foldExitIntoEntry();
  // The hooks are about to go.
  for (EventPoint &Point : Plan.Points)
    while (asHook(*Point.Before))
      Point.Before = Point.Before->getNextNode();
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (asHook(I))
      I.eraseFromParent();
  planCounts(F, Facts, Library, Pieces, Plan);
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
                  const TargetLibraryInfo &Library,
                  const TargetTransformInfo &Costs) {
  assert(!F.isDeclaration() && !F.isPresplitCoroutine() &&
         "only a finished body can be planned");
  if (!F.doesNotThrow() && !Facts.IsFlat)
    landUnmatchedExceptions(F);
  if (Own && !takeOwnEntry(F, Own))
    Own = SourceFunction();
  CodePlan Plan;
  Plan.IsFlat = Facts.IsFlat;
  Plan.CounterCount = Plan.IsFlat ? abi::EntryCounter + 1 : 0;
  Planner(F, Own, Facts, Library, Plan).run(Costs);

  NumMomentary += Plan.isMomentary();
  NumEventPoints += Plan.Points.size();
  NumSites += Plan.Sites.size();
  LLVM_DEBUG(dbgs() << "ppprofiler: " << F.getName() << " has "
                    << Plan.Scopes.size() << " scopes, " << Plan.Slots.size()
                    << " slots and " << Plan.CounterCount << " counters\n");
  return Plan;
}

} // namespace ppprofiler
