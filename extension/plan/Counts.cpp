#include "plan/Counts.h"

#include "analysis/Calls.h"
#include "analysis/Loops.h"
#include "analysis/Options.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/ValueTracking.h"

#define DEBUG_TYPE "ppprofiler"

using namespace llvm;
using ppprofiler::abi2::makeSource;
using ppprofiler::abi2::SourceKind;

STATISTIC(NumSharedCounts,
          "Number of counts that need no counter of their own");

namespace ppprofiler {

/// Samples in this many instructions may go to the scope before.
static constexpr unsigned MaxInstructionsWithoutPosition = 12;

PointIndex::PointIndex(CodePlan &Plan) {
  for (EventPoint &Point : Plan.Points)
    ByInstruction[Point.Before].Points.push_back(&Point);
  for (PlannedSite &Site : Plan.Sites)
    ByInstruction[Site.Call].Site = &Site;
  for (PlannedLoop &Loop : Plan.Loops)
    ByInstruction[Loop.Mark].Loop = &Loop;
}

/// Whether a call or an exit comes so soon that nobody would see the position.
static bool isOvertaken(const Instruction *I, const PointIndex &Index,
                        const CodePlan &Plan) {
  for (unsigned Size = 0; I && Size <= MaxInstructionsWithoutPosition;) {
    if (const PointIndex::Parts *Here = Index.at(*I))
      if (Here->Site || any_of(Here->Points, [&](const EventPoint *Point) {
            return Plan.Events[Point->Event].Flags & abi2::EventEnds;
          }))
        return true;
    Size += std::max(machineInstructions(*I), unsigned{I->isTerminator()});
    const BasicBlock *Next =
        I->isTerminator() ? I->getParent()->getSingleSuccessor() : nullptr;
    I = Next ? &Next->front() : I->getNextNode();
  }
  return false;
}

void planPositions(Function &F, const PointIndex &Index, CodePlan &Plan) {
  // At the source level most scopes are a few instructions, fewer than a store
  // would take. Those that loop or call are the ones that samples find.
  BitVector IsSeen(Plan.Scopes.size(), level() != Level::Source);
  for (const PlannedLoop &Loop : Plan.Loops)
    IsSeen.set(Loop.Scope);
  BitVector IsLeftBehind = IsSeen;
  for (const PlannedSite &Site : Plan.Sites)
    IsLeftBehind.set(Site.Scope);
  auto Needs = [&](const PlannedEvent &Event, const Instruction *Next) {
    return Event.From != Event.To && !(Event.Flags & abi2::EventEnds) &&
           any_of(Event.Steps,
                  [&](abi2::Step Each) {
                    return (Each & 1 ? IsLeftBehind : IsSeen)[Each >> 1];
                  }) &&
           !isOvertaken(Next, Index, Plan);
  };
  for (EventPoint &Point : Plan.Points)
    Point.SetsPosition = Needs(Plan.Events[Point.Event], Point.Before);

  PlannedEvent &Entry = Plan.Events.front();
  if (Needs(Entry, &F.getEntryBlock().front())) {
    Entry.Number = Plan.Slots.size();
    Plan.Slots.push_back(abi2::makeSlotInfo(Entry.To, abi2::SlotKind::Event));
  }
}

namespace {

/// Code that runs to its end once it has begun, and so needs one count.
class Stretch {
public:
  explicit Stretch(CodePlan &Plan) : Plan(Plan) {}

  void offer(abi2::Source Existing) { Known = Existing; }
  void need(PlannedCount &Count) { Needed.push_back(&Count); }

  void finish() {
    NumSharedCounts += Needed.size();
    if (!Known && !Needed.empty()) {
      Known = makeSource(SourceKind::Counter, Plan.CounterCount++);
      Needed.front()->IsAddedHere = true;
      --NumSharedCounts;
    }
    for (PlannedCount *Count : Needed)
      Count->From = Known;
    Needed.clear();
    Known = makeSource(SourceKind::None);
  }

private:
  CodePlan &Plan;
  abi2::Source Known = makeSource(SourceKind::None);
  SmallVector<PlannedCount *> Needed;
};

} // namespace

static PlannedCount ownCounter(CodePlan &Plan) {
  return {makeSource(SourceKind::Counter, Plan.CounterCount++), true};
}

static void planBytes(PlannedSite &Site, CodePlan &Plan) {
  if (Site.Known.Size == LibraryFunction::None)
    return;
  uint64_t Bytes = 1;
  for (int Argument : {Site.Known.Size, Site.Known.Elements}) {
    if (Argument == LibraryFunction::None)
      continue;
    auto *Factor = dyn_cast<ConstantInt>(Site.Call->getArgOperand(Argument));
    if (!Factor) {
      Site.Bytes = ownCounter(Plan);
      return;
    }
    Bytes = SaturatingMultiply(Bytes, Factor->getLimitedValue());
  }
  Site.BytesEach = Bytes;
}

static void planParts(const PointIndex::Parts &Here, Stretch &Current,
                      CodePlan &Plan) {
  for (EventPoint *Point : Here.Points) {
    const PlannedEvent &Event = Plan.Events[Point->Event];
    if (!Event.enters())
      continue;
    if (Plan.IsFlat) {
      Current.need(Point->Count);
    } else {
      Point->Count.From = makeSource(SourceKind::Slot, Event.Number);
      Current.offer(Point->Count.From);
    }
  }
  if (Here.Loop && asLoopMark(*Here.Loop->Mark).BodySize)
    Here.Loop->Iterations = ownCounter(Plan);
  else if (Here.Loop)
    Current.need(Here.Loop->Iterations);
  if (!Here.Site)
    return;
  // Any other callee may be replaced, at the link, by one that counts nothing.
  if (!Plan.IsFlat && abi2::kindOfSlot(Plan.Slots[Here.Site->Slot]) ==
                          abi2::SlotKind::DirectCall)
    Current.offer(makeSource(SourceKind::Slot, Here.Site->Slot));
  if ((Here.Site->Flags & abi2::SiteMayBeLibrary) ||
      (Plan.IsFlat && Here.Site->Callee)) {
    Current.need(Here.Site->Calls);
    planBytes(*Here.Site, Plan);
  }
}

void planCounts(Function &F, const PointIndex &Index, CodePlan &Plan) {
  Stretch Current(Plan);
  Current.offer(makeSource(SourceKind::Entries));
  for (BasicBlock &Block : F) {
    for (Instruction &I : Block) {
      if (const PointIndex::Parts *Here = Index.at(I))
        planParts(*Here, Current, Plan);
      // A request changes the block, or stops the counting.
      if (I.isTerminator() ||
          (isa<CallBase>(I) && !isGuaranteedToTransferExecutionToSuccessor(&I)))
        Current.finish();
    }
  }
}

} // namespace ppprofiler
