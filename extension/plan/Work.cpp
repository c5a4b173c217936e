#include "plan/Work.h"

#include "analysis/Calls.h"
#include "analysis/Loops.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using ppprofiler::abi2::makeSource;
using ppprofiler::abi2::SourceKind;

namespace ppprofiler {

/// Saving and restoring registers, in a function that calls others.
static constexpr double FrameWork = 6;

namespace {

using WorkByScope = SmallMapVector<ScopeIndex, double, 2>;

struct BlockWork {
  /// What says how often the block runs, if anything does.
  abi2::Source Count = makeSource(SourceKind::None);
  ScopeIndex AtEnd = 0;
  /// For one run of the block, with the blocks after it that have no count.
  WorkByScope Work;
  bool IsSummed = false;
};

class Estimator {
public:
  Estimator(Function &F, const PointIndex &Index, CodePlan &Plan)
      : F(F), Index(Index), Plan(Plan) {}

  void run();

private:
  void measure(const BasicBlock &Block, ScopeIndex Now);
  void dropSummarisedLoops(const LoopInfo &Loops);
  void addSuccessors(const BasicBlock &Block,
                     const BranchProbabilityInfo &Branches);
  void charge(abi2::Source Count, const WorkByScope &Work, double Factor) {
    for (auto [Scope, Amount] : Work)
      Weights[{Count, Scope}] += Factor * Amount;
  }

  Function &F;
  const PointIndex &Index;
  CodePlan &Plan;
  DenseMap<const BasicBlock *, BlockWork> Blocks;
  MapVector<std::pair<abi2::Source, ScopeIndex>, double> Weights;
};

} // namespace

static abi2::Source countAt(const PointIndex::Parts &Here,
                            const CodePlan &Plan) {
  for (const EventPoint *Point : Here.Points)
    if (Point->Count.From)
      return Point->Count.From;
  if (Here.Loop && !asLoopMark(*Here.Loop->Mark).BodySize)
    return Here.Loop->Iterations.From;
  if (!Here.Site || (Here.Site->Flags & abi2::SiteIndirect))
    return makeSource(SourceKind::None);
  return Plan.IsFlat || (Here.Site->Flags & abi2::SiteMayBeLibrary)
             ? Here.Site->Calls.From
             : makeSource(SourceKind::Slot, Here.Site->Slot);
}

void Estimator::measure(const BasicBlock &Block, ScopeIndex Now) {
  BlockWork &Own = Blocks[&Block];
  if (Block.isEntryBlock()) {
    Own.Count = makeSource(SourceKind::Entries);
    Own.Work[0] = Plan.Sites.empty() ? 0 : FrameWork;
  }
  for (const Instruction &I : Block) {
    if (const PointIndex::Parts *Here = Index.at(I)) {
      if (!Here->Points.empty())
        Now = Plan.Events[Here->Points.back()->Event].To;
      if (!Own.Count)
        Own.Count = countAt(*Here, Plan);
    }
    Own.Work[Now] += machineInstructions(I);
  }
  Own.AtEnd = Now;
}

/// A loop with no count inside has a mark after it, which carries its size.
void Estimator::dropSummarisedLoops(const LoopInfo &Loops) {
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (none_of(L->blocks(),
                [&](const BasicBlock *Block) { return Blocks[Block].Count; }))
      for (const BasicBlock *Block : L->blocks())
        Blocks[Block].Work.clear();
}

/// What does not go to a counted successor goes to the others, by their odds.
/// Edges back into a loop are left out, as its count covers them.
void Estimator::addSuccessors(const BasicBlock &Block,
                              const BranchProbabilityInfo &Branches) {
  WorkByScope Uncounted;
  SmallSetVector<abi2::Source, 2> Taken;
  double Odds = 0;
  for (auto [Position, Next] : enumerate(successors(&Block))) {
    const BlockWork &After = Blocks[Next];
    if (After.Count && Next->getUniquePredecessor()) {
      Taken.insert(After.Count);
      continue;
    }
    if (!After.Count && !After.IsSummed)
      continue;
    double Chance =
        Branches.getEdgeProbability(&Block, Position).getNumerator();
    Odds += Chance;
    if (!After.Count)
      for (auto [Scope, Amount] : After.Work)
        Uncounted[Scope] += Chance * Amount;
  }
  if (Odds == 0)
    return;
  for (abi2::Source Count : Taken)
    charge(Count, Uncounted, -1 / Odds);
  for (auto [Scope, Amount] : Uncounted)
    Blocks[&Block].Work[Scope] += Amount / Odds;
}

void Estimator::run() {
  ReversePostOrderTraversal<const Function *> Order(&F);
  Blocks.reserve(F.size());
  // Events on edges make all ways into a block agree on its scope.
  DenseMap<const BasicBlock *, ScopeIndex> AtStart;
  AtStart[&F.getEntryBlock()] = Plan.entry().To;
  for (const BasicBlock *Block : Order) {
    measure(*Block, AtStart.lookup(Block));
    for (const BasicBlock *Next : successors(Block))
      AtStart.try_emplace(Next, Blocks[Block].AtEnd);
  }
  if (F.size() > 1) {
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    BranchProbabilityInfo Branches(F, Loops, nullptr, &Dominators);
    dropSummarisedLoops(Loops);
    for (const BasicBlock *Block : reverse(Order)) {
      addSuccessors(*Block, Branches);
      Blocks[Block].IsSummed = true;
    }
  }
  for (const BasicBlock *Block : Order)
    if (const BlockWork &Own = Blocks[Block]; Own.Count)
      charge(Own.Count, Own.Work, 1);
  for (const PlannedLoop &Loop : Plan.Loops)
    Weights[{Loop.Iterations.From, Loop.Scope}] +=
        asLoopMark(*Loop.Mark).BodySize;
  for (auto [Key, Work] : Weights)
    if (Work != 0)
      Plan.Weights.push_back({Key.first, Key.second, Work});
}

void estimateWork(Function &F, const PointIndex &Index, CodePlan &Plan) {
  Estimator(F, Index, Plan).run();
}

} // namespace ppprofiler
