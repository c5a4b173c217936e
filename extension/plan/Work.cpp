#include "plan/Work.h"

#include "analysis/Calls.h"
#include "analysis/LoopHooks.h"
#include "analysis/Loops.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using ppprofiler::abi::makeSource;
using ppprofiler::abi::SourceKind;

namespace ppprofiler {

/// Saving and restoring registers, in a function that calls others.
static constexpr double FrameWork = 6;

namespace {

using WorkByScope = SmallMapVector<ScopeIndex, double, 2>;

struct BlockWork {
  /// What says how often the block runs, if anything does.
  abi::Source Count = makeSource(SourceKind::None);
  ScopeIndex AtEnd = 0;
  /// For one run of the block, with the blocks after it that have no count.
  WorkByScope Work;
  bool IsSummed = false;
  /// Whether counts alone say how often the block runs, with no guess.
  bool IsExact = false;
};

class Estimator {
public:
  Estimator(Function &F, const PointIndex &Index, CodePlan &Plan)
      : F(F), Index(Index), Plan(Plan) {}

  void run();

private:
  void measure(const BasicBlock &Block, ScopeIndex Now);
  void dropSummarisedLoops(const LoopInfo &Loops);
  void shareCounts(ArrayRef<const BasicBlock *> Order,
                   const DominatorTree &Dominators, const LoopInfo &Loops);
  /// Whether the count of a block is also that of the one edge into it.
  bool countsItsEdge(const BasicBlock *Next) {
    return Blocks[Next].Count && Next->getUniquePredecessor();
  }
  void findExact(ArrayRef<const BasicBlock *> Order);
  void addSuccessors(const BasicBlock &Block);
  void charge(abi::Source Count, const WorkByScope &Work, double Factor) {
    assert(Count && "work is charged to a count that exists");
    for (auto [Scope, Amount] : Work)
      Weights[{Count, Scope}] += Factor * Amount;
  }

  Function &F;
  const PointIndex &Index;
  CodePlan &Plan;
  DenseMap<const BasicBlock *, BlockWork> Blocks;
  MapVector<std::pair<abi::Source, ScopeIndex>, double> Weights;
};

} // namespace

static abi::Source countAt(const PointIndex::Parts &Here,
                           const CodePlan &Plan) {
  for (const EventPoint *Point : Here.Points)
    if (Point->Count.From && !Point->Repeats)
      return Point->Count.From;
  if (Here.Loop && !asLoopMark(*Here.Loop->Mark).BodySize)
    return Here.Loop->Iterations.From;
  if (!Here.Site || (Here.Site->Flags & abi::SiteIndirect))
    return makeSource(SourceKind::None);
  return Plan.IsFlat || (Here.Site->Flags & abi::SiteMayBeLibrary)
             ? Here.Site->Calls.From
             : makeSource(SourceKind::Slot, Here.Site->Slot);
}

/// machineInstructions, with what instruction selection and register allocation
/// add on average.
static double workOf(const Instruction &I) {
  if (isa<SwitchInst>(I))
    return 5;
  if (const auto *Branch = dyn_cast<BranchInst>(&I))
    return Branch->isConditional() ? 1 : 0.3;
  if (isa<PHINode>(I))
    return 0.3;
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
    return Address->hasAllConstantIndices() ? 0.1 : 0.7;
  if (isa<CastInst>(I))
    return I.getType()->isFPOrFPVectorTy() ? 1 : 0.3;
  return machineInstructions(I);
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
    Own.Work[Now] += workOf(I);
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

/// Blocks that run equally often need only one count among them.
void Estimator::shareCounts(ArrayRef<const BasicBlock *> Order,
                            const DominatorTree &Dominators,
                            const LoopInfo &Loops) {
  PostDominatorTree PostDominators(F);
  SmallVector<std::pair<BlockWork *, BlockWork *>> Pairs;
  for (const BasicBlock *Block : Order.drop_front()) {
    const BasicBlock *Above = Dominators[Block]->getIDom()->getBlock();
    if (Loops[Above] == Loops[Block] && PostDominators.dominates(Block, Above))
      Pairs.emplace_back(&Blocks[Above], &Blocks[Block]);
  }
  for (auto [Above, Below] : Pairs)
    if (!Below->Count)
      Below->Count = Above->Count;
  for (auto [Above, Below] : reverse(Pairs))
    if (!Above->Count)
      Above->Count = Below->Count;
}

static bool isRare(const BasicBlock &Block) {
  return Block.isEHPad() || isa<UnreachableInst>(Block.getTerminator());
}

void Estimator::findExact(ArrayRef<const BasicBlock *> Order) {
  SmallPtrSet<const BasicBlock *, 16> Guessed;
  for (const BasicBlock *Block : Order) {
    BlockWork &Own = Blocks[Block];
    Own.IsExact = Own.Count || !Guessed.contains(Block);
    SmallVector<const BasicBlock *, 2> Others;
    copy_if(successors(Block), std::back_inserter(Others),
            [&](const BasicBlock *Next) {
              return !countsItsEdge(Next) && !isRare(*Next);
            });
    if (!Own.IsExact || !all_equal(Others))
      Guessed.insert(Others.begin(), Others.end());
  }
}

/// What does not go to a counted successor goes to the others, in equal parts:
/// LLVM's static odds agree less with real runs. A count is never taken from a
/// guess, which may be smaller. Edges back into a loop are left out, as its
/// count covers them.
void Estimator::addSuccessors(const BasicBlock &Block) {
  WorkByScope Uncounted;
  SmallSetVector<abi::Source, 2> Taken;
  double Ways = 0;
  for (const BasicBlock *Next : successors(&Block)) {
    const BlockWork &After = Blocks[Next];
    if (countsItsEdge(Next) && Blocks[&Block].IsExact) {
      Taken.insert(After.Count);
      continue;
    }
    if (isRare(*Next) || (!After.Count && !After.IsSummed))
      continue;
    ++Ways;
    if (!After.Count)
      for (auto [Scope, Amount] : After.Work)
        Uncounted[Scope] += Amount;
  }
  if (Ways == 0)
    return;
  for (abi::Source Count : Taken)
    charge(Count, Uncounted, -1 / Ways);
  for (auto [Scope, Amount] : Uncounted)
    Blocks[&Block].Work[Scope] += Amount / Ways;
}

void Estimator::run() {
  auto Order = to_vector(ReversePostOrderTraversal<const Function *>(&F));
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
    dropSummarisedLoops(Loops);
    shareCounts(Order, Dominators, Loops);
    findExact(Order);
    for (const BasicBlock *Block : reverse(Order)) {
      addSuccessors(*Block);
      Blocks[Block].IsSummed = true;
    }
  }
  for (const BasicBlock *Block : Order)
    if (const BlockWork &Own = Blocks[Block]; Own.Count)
      charge(Own.Count, Own.Work, 1);
  for (const PlannedLoop &Loop : Plan.Loops)
    Weights[{Loop.Iterations.From, Loop.Scope}] +=
        asLoopMark(*Loop.Mark).BodySize;
  for (const EventPoint &Point : Plan.Points)
    if (Point.Repeats)
      for (auto [Step, Each] :
           zip_equal(Plan.Events[Point.Event].Steps, hooksOf(*Point.Before)))
        Weights[{Point.Count.From, Step >> 1}] += Each.Size;
  for (auto [Key, Work] : Weights)
    if (Work != 0)
      Plan.Weights.push_back({Key.first, Key.second, Work});
}

void estimateWork(Function &F, const PointIndex &Index, CodePlan &Plan) {
  assert(Plan.Weights.empty() && "the work would be counted twice");
  Estimator(F, Index, Plan).run();
}

} // namespace ppprofiler
