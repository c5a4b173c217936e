#include "analysis/Loops.h"

#include "analysis/Calls.h"
#include "analysis/Compatibility.h"
#include "analysis/Hooks.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

#define DEBUG_TYPE "ppprofiler"

using namespace llvm;

STATISTIC(NumLoopsByTripCount, "Number of loops counted by their trip count");
STATISTIC(NumLoopsInRegister, "Number of loops counted in a register");
STATISTIC(NumLoopsInMemory, "Number of loops counted in memory");

namespace ppprofiler {

static constexpr StringLiteral MarkName = "__ppp_iterations";
static constexpr StringLiteral MarkedAttribute = "ppprofiler-loops";

LoopMark asLoopMark(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || Call->arg_size() != 2 || Callee->getName() != MarkName)
    return {};
  return {Call->getArgOperand(0),
          static_cast<unsigned>(
              cast<ConstantInt>(Call->getArgOperand(1))->getZExtValue())};
}

static void insertMark(BasicBlock &Block, BasicBlock::iterator Before,
                       const Loop &L, Value *Iterations, unsigned BodySize) {
  IRBuilder<> Builder(&Block, Before);
  DebugLoc Start = L.getStartLoc();
  Builder.SetCurrentDebugLocation(Start ? Start : locationFor(*Before));
  auto *Mark = cast<Function>(
      Block.getModule()
          ->getOrInsertFunction(MarkName, Builder.getVoidTy(),
                                Builder.getInt64Ty(), Builder.getInt32Ty())
          .getCallee());
  makeUnobtrusive(*Mark);
  CallInst *Call =
      Builder.CreateCall(Mark, {Iterations, Builder.getInt32(BodySize)});
  if (Block.getParent()->hasFnAttribute(Attribute::StrictFP))
    Call->addFnAttr(Attribute::StrictFP);
}

/// The body of such a loop runs each time its header does.
static bool testsAtBottom(const Loop &L) {
  SmallVector<BasicBlock *, 2> Latches;
  L.getLoopLatches(Latches);
  return any_of(Latches,
                [&](BasicBlock *Latch) { return L.isLoopExiting(Latch); });
}

static void markInside(Loop &L) {
  ++NumLoopsInMemory;
  SmallVector<BasicBlock *, 2> Counted = {L.getHeader()};
  if (!testsAtBottom(L)) {
    // A body that is left by a break or an exception has run too, so its start
    // is a better place than its end.
    auto *Test = dyn_cast<BranchInst>(L.getHeader()->getTerminator());
    Counted.clear();
    if (Test && L.isLoopExiting(L.getHeader()))
      for (BasicBlock *Next : Test->successors())
        if (L.contains(Next) && Next->getSinglePredecessor())
          Counted.push_back(Next);
    if (Counted.empty())
      L.getLoopLatches(Counted);
  }
  // Nothing may stand beside a catchswitch.
  erase_if(Counted, [](const BasicBlock *Block) {
    return isa<CatchSwitchInst>(Block->getTerminator());
  });
  for (BasicBlock *Block : Counted)
    insertMark(*Block, Block->getFirstInsertionPt(), L,
               ConstantInt::get(Type::getInt64Ty(Block->getContext()), 1), 0);
}

/// Whether a count that waits for the loop's end is sure to be stored. A call
/// may never return, and makes a register dear.
static bool isLeftOnlyByExits(const Loop &L) {
  return L.isInnermost() && !L.hasNoExitBlocks() &&
         all_of(L.blocks(), [](const BasicBlock *Block) {
           return isa<BranchInst, SwitchInst>(Block->getTerminator()) &&
                  none_of(*Block, [](const Instruction &I) {
                    return asHook(I) ||
                           (isRealCall(I) && I.mayHaveSideEffects());
                  });
         });
}

/// A block that only some iterations reach counts half.
static unsigned bodySize(const Loop &L, const DominatorTree &Dominators) {
  unsigned Halves = 0;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      Halves += machineInstructions(I) *
                (Dominators.dominates(Block, L.getLoopLatch()) ? 2 : 1);
  return std::max(Halves / 2, 1U);
}

static bool markByTripCount(Loop &L, ScalarEvolution &Evolution,
                            unsigned Size) {
  BasicBlock *Exit = L.getExitingBlock() ? L.getExitBlock() : nullptr;
  const SCEV *Rounds = Evolution.getBackedgeTakenCount(&L);
  if (!Exit || isa<SCEVCouldNotCompute>(Rounds) ||
      SCEVExprContains(Rounds, IsaPred<SCEVAddRecExpr>))
    return false;
  Type *Word = Type::getInt64Ty(Exit->getContext());
  Rounds = Evolution.getTruncateOrZeroExtend(Rounds, Word);
  if (L.getExitingBlock() != L.getHeader() || testsAtBottom(L))
    Rounds = Evolution.getAddExpr(Rounds, Evolution.getOne(Word));
  SCEVExpander Expander = makeExpander(Evolution, *Exit->getModule());
  BasicBlock::iterator Before = Exit->getFirstInsertionPt();
  if (!Expander.isSafeToExpandAt(Rounds, &*Before))
    return false;
  insertMark(*Exit, Before, L, Expander.expandCodeFor(Rounds, Word, Before),
             Size);
  ++NumLoopsByTripCount;
  return true;
}

/// The count is one more induction variable, which the vectoriser accepts and
/// strength reduction merges with the loop's own.
static void markByInduction(Loop &L, unsigned Size) {
  ++NumLoopsInRegister;
  BasicBlock *Header = L.getHeader();
  IRBuilder<> Builder(Header, Header->begin());
  PHINode *Finished = Builder.CreatePHI(Builder.getInt64Ty(), 2, "ppp.rounds");
  Builder.SetInsertPoint(Header, Header->getFirstInsertionPt());
  Value *Begun = Builder.CreateNUWAdd(Finished, Builder.getInt64(1));
  for (BasicBlock *From : predecessors(Header))
    Finished->addIncoming(L.contains(From) ? Begun : Builder.getInt64(0), From);

  bool TestsAtTop = !testsAtBottom(L);
  SmallVector<BasicBlock *, 4> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits) {
    Builder.SetInsertPoint(Exit, Exit->begin());
    PHINode *Count = Builder.CreatePHI(Builder.getInt64Ty(), 1);
    for (BasicBlock *From : predecessors(Exit))
      Count->addIncoming(From == Header && TestsAtTop ? Finished : Begun, From);
    insertMark(*Exit, Exit->getFirstInsertionPt(), L, Count, Size);
  }
}

bool markLoops(Function &F, FunctionAnalysisManager &Analyses) {
  if (F.size() == 1 || F.hasFnAttribute(MarkedAttribute))
    return false;
  F.addFnAttr(MarkedAttribute);
  auto &Loops = Analyses.getResult<LoopAnalysis>(F);
  if (Loops.empty())
    return false;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (F.hasOptNone() || !isLeftOnlyByExits(*L)) {
      markInside(*L);
      continue;
    }
    auto &Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
    auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(F);
    simplifyLoop(L, &Dominators, &Loops, &Evolution, nullptr, nullptr,
                 /*PreserveLCSSA=*/false);
    // Simplifying may have made two loops of it, and L is then the inner.
    if (!L->isLoopSimplifyForm()) {
      markInside(*L);
      continue;
    }
    unsigned Size = bodySize(*L, Dominators);
    if (!markByTripCount(*L, Evolution, Size))
      markByInduction(*L, Size);
  }
  return true;
}

void eraseLoopMarks(Module &M) {
  for (Function &F : M)
    if (F.hasFnAttribute(MarkedAttribute))
      F.removeFnAttr(MarkedAttribute);
  Function *Mark = M.getFunction(MarkName);
  if (!Mark)
    return;
  for (User *Call : make_early_inc_range(Mark->users()))
    cast<Instruction>(Call)->eraseFromParent();
  Mark->eraseFromParent();
}

} // namespace ppprofiler
