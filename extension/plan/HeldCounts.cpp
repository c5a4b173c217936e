#include "plan/HeldCounts.h"

#include "analysis/Calls.h"
#include "analysis/Loops.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace ppprofiler {

// Strength reduction merges the header's variable with the loop's own, or
// replaces it with the trip count.
void HoldingLoop::count(Instruction &Before, unsigned Counter,
                        CodePlan &Plan) const {
  assert(Blocks.contains(Before.getParent()) && "it is not in the loop");
  Type *Word = Type::getInt64Ty(Before.getContext());
  auto *Next = BinaryOperator::CreateAdd(PoisonValue::get(Word),
                                         ConstantInt::get(Word, 1), "ppp.runs",
                                         Before.getIterator());
  SSAUpdater Runs;
  Runs.Initialize(Word, "ppp.runs");
  for (BasicBlock *From : predecessors(Header))
    if (!Blocks.contains(From))
      Runs.AddAvailableValue(From, ConstantInt::get(Word, 0));
  Runs.AddAvailableValue(Next->getParent(), Next);
  Next->setOperand(0, Runs.GetValueInMiddleOfBlock(Next->getParent()));
  for (BasicBlock *Exit : Exits) {
    Value *Total = Runs.GetValueInMiddleOfBlock(Exit);
    Plan.Additions.push_back({&*Exit->getFirstInsertionPt(), Counter, Total});
  }
}

static bool canHoldCounts(const Loop &L, const ModuleFacts &Facts) {
  auto MayLeave = [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && (isRealCall(I) || !Facts.Returning.contains(*Call));
  };
  return L.isInnermost() && !L.hasNoExitBlocks() &&
         all_of(L.blocks(), [&](const BasicBlock *Block) {
           return isa<BranchInst, SwitchInst>(Block->getTerminator()) &&
                  none_of(*Block, MayLeave);
         });
}

namespace {

/// Most loops are neither vectorised nor unrolled, so the marks that count
/// their iterations in the source count their headers too.
class MarkReuse {
public:
  MarkReuse(Function &F, LoopInfo &Loops, DominatorTree &Dominators,
            const TargetLibraryInfo &Given, CodePlan &Plan)
      : Plan(Plan), Library(Given), Assumptions(F),
        Evolution(F, Library, Assumptions, Dominators, Loops) {
    for (PlannedLoop &Each : Plan.Loops)
      if (asLoopMark(*Each.Mark).IsAfterLoop)
        FirstMarks.try_emplace(Each.Mark->getParent(), &Each);
  }

  abi::Source roundsOf(const Loop &L, ArrayRef<BasicBlock *> Exits);

private:
  CodePlan &Plan;
  TargetLibraryInfo Library;
  AssumptionCache Assumptions;
  ScalarEvolution Evolution;
  DenseMap<const BasicBlock *, PlannedLoop *> FirstMarks;
};

} // namespace

abi::Source MarkReuse::roundsOf(const Loop &L, ArrayRef<BasicBlock *> Exits) {
  SmallVector<PlannedLoop *, 2> Marks;
  for (BasicBlock *Exit : Exits) {
    PlannedLoop *Found = FirstMarks.lookup(Exit);
    if (!Found || (!Marks.empty() && Found->Location != Marks[0]->Location) ||
        any_of(make_range(Exit->begin(), Found->Mark->getIterator()),
               isRealCall) ||
        !isHeaderCount(*asLoopMark(*Found->Mark).Iterations, L, Evolution))
      return abi::NoSource;
    Marks.push_back(Found);
  }
  abi::Source Shared = Plan.addCounter();
  for (PlannedLoop *Each : Marks)
    Each->Iterations = Shared;
  return Shared;
}

std::deque<HoldingLoop> findHoldingLoops(Function &F, LoopInfo &Loops,
                                         DominatorTree &Dominators,
                                         const ModuleFacts &Facts,
                                         const TargetLibraryInfo &Library,
                                         CodePlan &Plan) {
  SmallVector<Loop *> Suited;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!canHoldCounts(*L, Facts))
      continue;
    formDedicatedExitBlocks(L, &Dominators, &Loops, nullptr,
                            /*PreserveLCSSA=*/false);
    if (L->hasDedicatedExits())
      Suited.push_back(L);
  }
  std::deque<HoldingLoop> Found;
  if (Suited.empty())
    return Found;
  MarkReuse Marks(F, Loops, Dominators, Library, Plan);
  for (Loop *L : Suited) {
    HoldingLoop &Own = Found.emplace_back();
    Own.Header = L->getHeader();
    Own.Blocks.insert(L->block_begin(), L->block_end());
    L->getUniqueExitBlocks(Own.Exits);
    Own.Rounds = Marks.roundsOf(*L, Own.Exits);
  }
  return Found;
}

} // namespace ppprofiler
