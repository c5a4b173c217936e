#include "plan/Counts.h"

#include "analysis/Calls.h"
#include "analysis/Loops.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/ValueTracking.h"

#define DEBUG_TYPE "ppprofiler"

using namespace llvm;
using ppprofiler::abi::makeSource;
using ppprofiler::abi::SourceKind;

STATISTIC(NumSharedCounts,
          "Number of counts that need no counter of their own");

namespace ppprofiler {

PointIndex::PointIndex(CodePlan &Plan) {
  for (EventPoint &Point : Plan.Points)
    ByInstruction[Point.Before].Points.push_back(&Point);
  for (PlannedSite &Site : Plan.Sites) {
    assert(!ByInstruction[Site.Call].Site && "a call is one site");
    ByInstruction[Site.Call].Site = &Site;
  }
  for (PlannedLoop &Loop : Plan.Loops)
    ByInstruction[Loop.Mark].Loop = &Loop;
}

namespace {

/// Code that runs to its end once it has begun, and so needs one count.
class Stretch {
public:
  explicit Stretch(CodePlan &Plan) : Plan(Plan) {}

  void offer(abi::Source Existing) { Known = Existing; }
  void need(PlannedCount &Count) {
    assert(!Count.From && "the count has a source already");
    Needed.push_back(&Count);
  }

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
  abi::Source Known = makeSource(SourceKind::None);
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
    // The count of a point that repeats is not that of the code around it.
    if (!Plan.IsFlat) {
      Point->Count.From = makeSource(SourceKind::Slot, Event.Slot);
      if (!Point->Repeats)
        Current.offer(Point->Count.From);
    } else if (Point->Repeats) {
      Point->Count = ownCounter(Plan);
    } else {
      Current.need(Point->Count);
    }
  }
  if (Here.Loop && asLoopMark(*Here.Loop->Mark).BodySize)
    Here.Loop->Iterations = ownCounter(Plan);
  else if (Here.Loop)
    Current.need(Here.Loop->Iterations);
  if (!Here.Site)
    return;
  // Any other callee may be replaced, at the link, by one that counts nothing.
  if (!Plan.IsFlat &&
      abi::kindOfSlot(Plan.Slots[Here.Site->Slot]) == abi::SlotKind::DirectCall)
    Current.offer(makeSource(SourceKind::Slot, Here.Site->Slot));
  if ((Here.Site->Flags & abi::SiteMayBeLibrary) ||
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
