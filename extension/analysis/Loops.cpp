#include "analysis/Loops.h"

#include "analysis/Calls.h"
#include "analysis/Compatibility.h"
#include "analysis/Hooks.h"
#include "analysis/LoopHooks.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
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
          cast<ConstantInt>(Call->getArgOperand(1))->isOne()};
}

static void insertMark(BasicBlock &Block, BasicBlock::iterator Before,
                       const Loop &L, Value *Iterations) {
  IRBuilder<> Builder(&Block, Before);
  DebugLoc Start = L.getStartLoc();
  Builder.SetCurrentDebugLocation(Start ? Start : locationFor(*Before));
  callMarker(Builder, MarkName,
             FunctionType::get(Builder.getVoidTy(),
                               {Builder.getInt64Ty(), Builder.getInt1Ty()},
                               /*isVarArg=*/false),
             {Iterations, Builder.getInt1(!L.contains(&Block))});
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
    // A loop of gotos has no metadata, and no test before its body.
    if (Counted.empty() && L.getLoopID())
      L.getLoopLatches(Counted);
    else if (Counted.empty())
      Counted.push_back(L.getHeader());
  }
  // Nothing may stand beside a catchswitch.
  erase_if(Counted, [](const BasicBlock *Block) {
    return isa<CatchSwitchInst>(Block->getTerminator());
  });
  for (BasicBlock *Block : Counted)
    insertMark(*Block, Block->getFirstInsertionPt(), L,
               ConstantInt::get(Type::getInt64Ty(Block->getContext()), 1));
}

/// Whether a count that waits for the loop's end is sure to be stored. A call
/// may never return, and makes a register dear.
static bool isLeftOnlyByExits(const Loop &L) {
  return L.isInnermost() && !L.hasNoExitBlocks() &&
         all_of(L.blocks(), [](const BasicBlock *Block) {
           return isa<BranchInst, SwitchInst>(Block->getTerminator()) &&
                  none_of(*Block, [](const Instruction &I) {
                    return isRealCall(I) && I.mayHaveSideEffects();
                  });
         });
}

static bool holdsHooks(const Loop &L) {
  return any_of(L.blocks(),
                [](const BasicBlock *Block) { return any_of(*Block, asHook); });
}

bool isHeaderCount(Value &Count, const Loop &L, ScalarEvolution &Evolution) {
  const SCEV *Given = Evolution.getSCEV(&Count);
  Type *Word = Count.getType();
  auto IsOneMoreThan = [&](const SCEV *Rounds) {
    return !isa<SCEVCouldNotCompute>(Rounds) &&
           Given == Evolution.getAddExpr(
                        Evolution.getTruncateOrZeroExtend(Rounds, Word),
                        Evolution.getOne(Word));
  };
  auto InductionIn = [&](Type *Width) {
    return Evolution.getAddRecExpr(Evolution.getZero(Width),
                                   Evolution.getOne(Width), &L,
                                   SCEV::FlagAnyWrap);
  };
  return IsOneMoreThan(InductionIn(Word)) ||
         IsOneMoreThan(InductionIn(Type::getInt32Ty(Word->getContext()))) ||
         IsOneMoreThan(Evolution.getBackedgeTakenCount(&L));
}

Value *expandTripCount(Loop &L, ScalarEvolution &Evolution, bool WithLastRound,
                       Instruction &Before) {
  const SCEV *Rounds = Evolution.getBackedgeTakenCount(&L);
  auto NeedsEndedLoop = [&](const SCEV *Part) {
    const auto *Variable = dyn_cast<SCEVAddRecExpr>(Part);
    return Variable && !Variable->getLoop()->contains(&Before);
  };
  if (isa<SCEVCouldNotCompute>(Rounds) ||
      SCEVExprContains(Rounds, NeedsEndedLoop))
    return nullptr;
  Type *Word = Type::getInt64Ty(Before.getContext());
  Rounds = Evolution.getTruncateOrZeroExtend(Rounds, Word);
  if (WithLastRound)
    Rounds = Evolution.getAddExpr(Rounds, Evolution.getOne(Word));
  SCEVExpander Expander = makeExpander(Evolution, *Before.getModule());
  return Expander.isSafeToExpandAt(Rounds, &Before)
             ? Expander.expandCodeFor(Rounds, Word, Before.getIterator())
             : nullptr;
}

static bool markByTripCount(Loop &L, ScalarEvolution &Evolution) {
  BasicBlock *Exit = L.getExitingBlock() ? L.getExitBlock() : nullptr;
  if (!Exit)
    return false;
  BasicBlock::iterator Before = Exit->getFirstInsertionPt();
  Value *Rounds = expandTripCount(
      L, Evolution, L.getExitingBlock() != L.getHeader() || testsAtBottom(L),
      *Before);
  if (!Rounds)
    return false;
  insertMark(*Exit, Before, L, Rounds);
  ++NumLoopsByTripCount;
  return true;
}

/// Whether L ends after at most 2^32 rounds, if ever: its one test looks only
/// at variables of up to 32 bits, whose values by then all come round again.
static bool hasNarrowTest(const Loop &L, ScalarEvolution &Evolution) {
  const ICmpInst *Test =
      L.getExitingBlock() == L.getLoopLatch() ? L.getLatchCmpInst() : nullptr;
  auto MayNotRepeat = [&](const SCEV *Part) {
    if (Evolution.isLoopInvariant(Part, &L))
      return false;
    if (const auto *Variable = dyn_cast<SCEVAddRecExpr>(Part))
      return !Variable->isAffine() ||
             Evolution.getTypeSizeInBits(Part->getType()) > 32;
    return isa<SCEVUnknown>(Part);
  };
  return Test && none_of(Test->operands(), [&](Value *Side) {
           return SCEVExprContains(Evolution.getSCEV(Side), MayNotRepeat);
         });
}

/// The count is one more induction variable, which strength reduction merges
/// with the loop's own. The vectoriser takes it for a sum, and the wider that
/// is, the fewer iterations fit a vector.
static void markByInduction(Loop &L, bool IsNarrow) {
  assert(L.hasDedicatedExits() && "an exit is reached from outside the loop");
  ++NumLoopsInRegister;
  BasicBlock *Header = L.getHeader();
  IRBuilder<> Builder(Header, Header->begin());
  IntegerType *Word = Builder.getIntNTy(IsNarrow ? 32 : 64);
  PHINode *Finished = Builder.CreatePHI(Word, 2, "ppp.rounds");
  Builder.SetInsertPoint(Header, Header->getFirstInsertionPt());
  Value *Begun = Builder.CreateAdd(Finished, ConstantInt::get(Word, 1), "",
                                   /*HasNUW=*/!IsNarrow);
  // A narrow count leaves out the first round, so that 2^32 fit.
  Value *Start = ConstantInt::getSigned(Word, IsNarrow ? -1 : 0);
  for (BasicBlock *From : predecessors(Header))
    Finished->addIncoming(L.contains(From) ? Begun : Start, From);

  bool TestsAtTop = !testsAtBottom(L);
  SmallVector<BasicBlock *, 4> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits) {
    Builder.SetInsertPoint(Exit, Exit->begin());
    PHINode *Count = Builder.CreatePHI(Word, 1);
    for (BasicBlock *From : predecessors(Exit))
      Count->addIncoming(From == Header && TestsAtTop ? Finished : Begun, From);
    Builder.SetInsertPoint(Exit, Exit->getFirstInsertionPt());
    Value *Rounds = Builder.CreateZExt(Count, Builder.getInt64Ty());
    if (IsNarrow)
      Rounds = Builder.CreateAdd(Rounds, Builder.getInt64(1));
    insertMark(*Exit, Builder.GetInsertPoint(), L, Rounds);
  }
}

/// Without its hooks a branch may become a select, as it has long since under
/// stock clang. The vectoriser knows a minimum or a search only in that form.
static void removeFreedBranches(Function &F,
                                FunctionAnalysisManager &Analyses) {
  Analyses.invalidate(F, PreservedAnalyses::none());
  FunctionPassManager Passes;
  Passes.addPass(SimplifyCFGPass());
  Passes.addPass(InstCombinePass());
  Passes.run(F, Analyses);
}

bool markLoops(Function &F, FunctionAnalysisManager &Analyses) {
  if (F.size() == 1 || F.hasFnAttribute(MarkedAttribute))
    return false;
  F.addFnAttr(MarkedAttribute);
  auto &Loops = Analyses.getResult<LoopAnalysis>(F);
  if (Loops.empty())
    return false;
  SmallVector<LongLoop, 0> FreedOfBranches;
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
    bool IsSimple = L->isLoopSimplifyForm();
    std::optional<MovedHooks> Moved;
    if (IsSimple && holdsHooks(*L))
      Moved = moveHooksOutOf(*L, Analyses);
    if (!IsSimple || holdsHooks(*L)) {
      markInside(*L);
      continue;
    }
    if (Moved && Moved->FreedBranch)
      FreedOfBranches.push_back(Moved->Long);
    if (!markByTripCount(*L, Evolution))
      markByInduction(*L, hasNarrowTest(*L, Evolution));
  }
  for (const LongLoop &Each : FreedOfBranches)
    if (!Each.Counts.empty())
      runInChunks(Each);
  if (!FreedOfBranches.empty())
    removeFreedBranches(F, Analyses);
  return true;
}

void eraseLoopMarks(Module &M) {
  for (Function &F : M)
    if (F.hasFnAttribute(MarkedAttribute))
      F.removeFnAttr(MarkedAttribute);
  for (StringRef Name : {MarkName, RepeatMarkName}) {
    Function *Mark = M.getFunction(Name);
    if (!Mark)
      continue;
    for (User *Call : make_early_inc_range(Mark->users()))
      cast<Instruction>(Call)->eraseFromParent();
    Mark->eraseFromParent();
  }
}

} // namespace ppprofiler
