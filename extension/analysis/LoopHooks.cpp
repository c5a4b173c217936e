#include "analysis/LoopHooks.h"

#include "analysis/Loops.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/IVDescriptors.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

#include <deque>

#define DEBUG_TYPE "ppprofiler"

using namespace llvm;

STATISTIC(NumLoopsFreed,
          "Number of loops whose hooks were moved to their exit");

namespace ppprofiler {

/// The steps of a mark become one event, which has room for twice as many.
static constexpr size_t MaxCallsInLoop = 2048;

RepeatMark asRepeatMark(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || Callee->getName() != RepeatMarkName)
    return {};
  return {Call->getArgOperand(0)};
}

// A mark's arguments are its times, and then for each hook a name and whether
// it enters.
SmallVector<Hook> hooksOf(const Instruction &Mark) {
  assert(asRepeatMark(Mark) && "only a mark stands for hooks");
  SmallVector<Hook> Hooks;
  for (unsigned I = 1; I < cast<CallInst>(Mark).arg_size(); I += 2)
    Hooks.push_back(
        {cast<ConstantInt>(Mark.getOperand(I + 1))->isOne(),
         SourceFunction::of(*cast<GlobalObject>(Mark.getOperand(I)))});
  return Hooks;
}

namespace {

/// An inlined call in the loop. The root stands for the loop's own code.
struct InlinedCall {
  InlinedCall *Caller = nullptr;
  /// Where Entry was.
  BasicBlock *Block = nullptr;
  Instruction *Entry = nullptr;
  Instruction *Exit = nullptr;
  SmallVector<InlinedCall *, 2> Callees;
  /// How often it was made, once the loop has ended.
  Value *Count = nullptr;
};

class HookMover {
public:
  HookMover(Loop &L, FunctionAnalysisManager &Analyses)
      : L(L), F(*L.getHeader()->getParent()), Analyses(Analyses),
        Loops(Analyses.getResult<LoopAnalysis>(F)),
        Dominators(Analyses.getResult<DominatorTreeAnalysis>(F)),
        Evolution(Analyses.getResult<ScalarEvolutionAnalysis>(F)),
        Exit(L.getUniqueExitBlock()) {}

  std::optional<MovedHooks> run();

private:
  bool isAlwaysRun(const BasicBlock *Block) const {
    return Dominators.dominates(Block, L.getLoopLatch());
  }
  bool findCalls();
  bool suitsVectoriser(const Instruction &I) const;
  bool hasVectorisableValues();
  bool mayBeVectorised();
  void chooseSumType();
  Value *runsOf(BasicBlock &Block);
  Value *countRuns(BasicBlock &Block);
  void repeatOthers(const InlinedCall &Caller, Instruction &Before);
  void repeat(ArrayRef<InlinedCall *> Alike, Instruction &Before);
  void callOnce(const InlinedCall &Call, Instruction &Before);

  Loop &L;
  Function &F;
  FunctionAnalysisManager &Analyses;
  LoopInfo &Loops;
  DominatorTree &Dominators;
  ScalarEvolution &Evolution;
  BasicBlock *Exit;
  /// The root, and then the calls in the order of an iteration.
  std::deque<InlinedCall> Calls;
  SmallVector<Instruction *> Hooks;
  DenseMap<const BasicBlock *, Value *> Runs;
  /// Of the counts of blocks that only some iterations reach.
  IntegerType *SumType = nullptr;
  MovedHooks Result;
};

} // namespace

/// Fails unless each iteration leaves the functions that it enters.
bool HookMover::findCalls() {
  InlinedCall *Root = &Calls.emplace_back();
  DenseMap<const BasicBlock *, InlinedCall *> AtStart = {{L.getHeader(), Root},
                                                         {Exit, Root}};
  SmallPtrSet<const BasicBlock *, 16> Passed;
  LoopBlocksRPO Order(&L);
  Order.perform(&Loops);
  for (BasicBlock *Block : Order) {
    InlinedCall *Now = AtStart.lookup(Block);
    assert(Now && "a block comes after one of its predecessors");
    for (Instruction &I : *Block) {
      Hook Step = asHook(I);
      if (!Step)
        continue;
      Hooks.push_back(&I);
      if (Step.Enters) {
        InlinedCall &Callee = Calls.emplace_back();
        Callee.Caller = Now;
        Callee.Block = Block;
        Callee.Entry = &I;
        Now->Callees.push_back(&Callee);
        Now = &Callee;
      } else if (Now != Root && asHook(*Now->Entry).Subject == Step.Subject) {
        Now->Exit = &I;
        Now = Now->Caller;
      } else {
        return false;
      }
    }
    // Only the loop itself may go round: a cycle of gotos is in no inner loop.
    if (Block != L.getHeader())
      Passed.insert(Block);
    for (const BasicBlock *Next : successors(Block))
      if (Passed.contains(Next) ||
          AtStart.try_emplace(Next, Now).first->second != Now)
        return false;
  }
  return !Hooks.empty() && Calls.size() <= MaxCallsInLoop;
}

bool HookMover::suitsVectoriser(const Instruction &I) const {
  if (I.isTerminator())
    return isa<BranchInst, SwitchInst>(I);
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call)
    return !I.isVolatile() && !I.isAtomic();
  if (isa<IntrinsicInst>(Call))
    return Call->willReturn() && !isa<MemIntrinsic>(Call);
  const Function *Callee = Call->getCalledFunction();
  const auto &Library = Analyses.getResult<TargetLibraryAnalysis>(F);
  return Callee && !Call->mayHaveSideEffects() &&
         (getVectorIntrinsicIDForCall(Call, &Library) ||
          Library.isFunctionVectorizable(Callee->getName()) ||
          !VFDatabase::getMappings(*Call).empty());
}

/// Whether the vectoriser knows each value that one iteration hands the next.
bool HookMover::hasVectorisableValues() {
  PredicatedScalarEvolution Assuming(Evolution, L);
  return all_of(L.getHeader()->phis(), [&](PHINode &Phi) {
    InductionDescriptor Induction;
    RecurrenceDescriptor Reduction;
    return InductionDescriptor::isInductionPHI(&Phi, &L, Assuming, Induction,
                                               /*Assume=*/true) ||
           RecurrenceDescriptor::isReductionPHI(&Phi, &L, Reduction, nullptr,
                                                nullptr, &Dominators,
                                                &Evolution) ||
           RecurrenceDescriptor::isFixedOrderRecurrence(&Phi, &L, &Dominators);
  });
}

/// Errs towards yes: a no for a loop that stock clang vectorises would lose it.
bool HookMover::mayBeVectorised() {
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (!suitsVectoriser(I))
        return false;
  if (isa<SCEVCouldNotCompute>(PredicatedScalarEvolution(Evolution, L)
                                   .getSymbolicMaxBackedgeTakenCount()))
    return false;
  // A part of it may then be vectorised.
  if (hasDistributeTransformation(&L) != TM_Unspecified)
    return true;
  // A value that a branch chooses may become a minimum once the branch is gone.
  return (Result.FreedBranch || hasVectorisableValues()) &&
         Analyses.getResult<LoopAccessAnalysis>(F)
             .getInfo(L)
             .canVectorizeMemory();
}

/// As narrow as the loop's own data, if need be by running it in chunks.
void HookMover::chooseSumType() {
  // With a byte, the chunks would be too short.
  uint64_t Bits = 16;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I))
        Bits = std::max(Bits, F.getDataLayout()
                                  .getTypeSizeInBits(getLoadStoreType(&I))
                                  .getKnownMinValue());
  Bits = std::min<uint64_t>(PowerOf2Ceil(Bits), 64);
  const auto *Most =
      dyn_cast<SCEVConstant>(Evolution.getConstantMaxBackedgeTakenCount(&L));
  auto Fits = [&] {
    return Bits == 64 || (Most && Most->getAPInt().ult(maxUIntN(Bits)));
  };
  if (!Fits() && !F.hasOptSize() && L.getExitingBlock() == L.getLoopLatch() &&
      isa<BranchInst>(L.getLoopLatch()->getTerminator()))
    Result.Long = {L.getHeader(),
                   L.getLoopLatch(),
                   expandTripCount(L, Evolution, /*WithLastRound=*/true,
                                   *L.getLoopPreheader()->getTerminator()),
                   {}};
  while (!Result.Long.Trips && !Fits())
    Bits *= 2;
  SumType = IntegerType::get(F.getContext(), Bits);
}

/// To the vectoriser this counter is an induction variable or a sum.
Value *HookMover::countRuns(BasicBlock &Block) {
  bool IsSum = !isAlwaysRun(&Block);
  if (IsSum && !SumType)
    chooseSumType();
  IntegerType *Word = IsSum ? SumType : Type::getInt64Ty(F.getContext());
  auto *Counted = BinaryOperator::CreateAdd(
      PoisonValue::get(Word), ConstantInt::get(Word, 1), "ppp.calls",
      Block.getFirstInsertionPt());
  SSAUpdater Counter;
  Counter.Initialize(Word, "ppp.calls");
  Counter.AddAvailableValue(L.getLoopPreheader(), ConstantInt::get(Word, 0));
  Counter.AddAvailableValue(&Block, Counted);
  Counted->setOperand(0, Counter.GetValueInMiddleOfBlock(&Block));
  Value *Last = Counter.GetValueInMiddleOfBlock(Exit);
  IRBuilder<> Builder(Exit, Exit->getFirstInsertionPt());
  Value *Total = Builder.CreateZExt(Last, Builder.getInt64Ty());
  if (IsSum && Result.Long.Trips)
    Result.Long.Counts.push_back(
        {cast<PHINode>(Counter.GetValueAtEndOfBlock(L.getHeader())),
         cast<Instruction>(Total)});
  return Total;
}

/// Blocks that are sure to run equally often get the same value.
Value *HookMover::runsOf(BasicBlock &Block) {
  BasicBlock *Test = L.getExitingBlock();
  bool FollowsTripCount = Test && isAlwaysRun(Test) && isAlwaysRun(&Block);
  bool IsBeforeTest = FollowsTripCount && Dominators.dominates(&Block, Test);
  BasicBlock *Alike = &Block;
  if (FollowsTripCount)
    Alike = IsBeforeTest ? L.getHeader() : L.getLoopLatch();
  Value *&Count = Runs[Alike];
  if (!Count && FollowsTripCount)
    Count = expandTripCount(L, Evolution, /*WithLastRound=*/IsBeforeTest,
                            *Exit->getFirstInsertionPt());
  if (!Count)
    Count = countRuns(*Alike);
  return Count;
}

/// Whether all that Call calls is called just as often.
static bool isUniform(const InlinedCall *Call) {
  return all_of(Call->Callees, [&](const InlinedCall *Callee) {
    return Callee->Count == Call->Count && isUniform(Callee);
  });
}

static void appendHooks(const InlinedCall &Call, IRBuilder<> &Builder,
                        SmallVectorImpl<Value *> &Arguments) {
  Value *Name = Call.Entry->getOperand(0);
  Arguments.append({Name, Builder.getTrue()});
  for (const InlinedCall *Callee : Call.Callees)
    if (Callee->Count == Call.Count)
      appendHooks(*Callee, Builder, Arguments);
  Arguments.append({Name, Builder.getFalse()});
}

/// Repeats the callees that were not called as often as their caller.
void HookMover::repeatOthers(const InlinedCall &Caller, Instruction &Before) {
  MapVector<Value *, SmallVector<InlinedCall *>> ByCount;
  for (InlinedCall *Callee : Caller.Callees)
    if (Callee->Count != Caller.Count)
      ByCount[Callee->Count].push_back(Callee);
  for (auto &[Count, Alike] : ByCount)
    repeat(Alike, Before);
}

void HookMover::callOnce(const InlinedCall &Call, Instruction &Before) {
  assert(Call.Exit && "the loop leaves each function that it enters");
  Call.Entry->clone()->insertInto(Before.getParent(), Before.getIterator());
  for (const InlinedCall *Callee : Call.Callees)
    if (Callee->Count == Call.Count)
      callOnce(*Callee, Before);
  repeatOthers(Call, Before);
  Call.Exit->clone()->insertInto(Before.getParent(), Before.getIterator());
}

/// A mark has one count. Callees that have another are repeated inside one of
/// their caller's calls, which for that is made by ordinary hooks.
void HookMover::repeat(ArrayRef<InlinedCall *> Alike, Instruction &Before) {
  Value *Times = Alike.front()->Count;
  IRBuilder<> Builder(&Before);
  if (!all_of(Alike, isUniform)) {
    DomTreeUpdater Updater(Dominators, DomTreeUpdater::UpdateStrategy::Eager);
    Instruction *Then = SplitBlockAndInsertIfThen(
        Builder.CreateIsNotNull(Times), Before.getIterator(),
        /*Unreachable=*/false, nullptr, &Updater, &Loops);
    for (const InlinedCall *Call : Alike)
      callOnce(*Call, *Then);
    Builder.SetInsertPoint(Then);
    Times = Builder.CreateSub(Times, Builder.getInt64(1));
  }
  SmallVector<Value *> Arguments = {Times};
  for (const InlinedCall *Call : Alike)
    appendHooks(*Call, Builder, Arguments);
  Builder.SetCurrentDebugLocation(Alike.front()->Entry->getDebugLoc());
  callMarker(Builder, RepeatMarkName,
             FunctionType::get(Builder.getVoidTy(), Builder.getInt64Ty(),
                               /*isVarArg=*/true),
             Arguments);
}

std::optional<MovedHooks> HookMover::run() {
  if (!Exit || !findCalls())
    return std::nullopt;
  // LLVM's analyses give up at a hook, so they see the loop without.
  SmallVector<Instruction *> Followers;
  for (Instruction *Each : Hooks) {
    Result.FreedBranch |= !isAlwaysRun(Each->getParent());
    Followers.push_back(Each->getNextNode());
    Each->removeFromParent();
  }
  Evolution.forgetLoop(&L);
  if (!mayBeVectorised()) {
    for (auto [Each, Follower] : zip(reverse(Hooks), reverse(Followers)))
      Each->insertInto(Follower->getParent(), Follower->getIterator());
    Evolution.forgetLoop(&L);
    return std::nullopt;
  }

  Instruction &Before = *Exit->getFirstInsertionPt();
  for (InlinedCall &Call : drop_begin(Calls))
    Call.Count = runsOf(*Call.Block);
  repeatOthers(Calls.front(), Before);
  for (Instruction *Each : Hooks)
    Each->deleteValue();
  ++NumLoopsFreed;
  return Result;
}

std::optional<MovedHooks> moveHooksOutOf(Loop &L,
                                         FunctionAnalysisManager &Analyses) {
  assert(L.isInnermost() && L.isLoopSimplifyForm() &&
         "the vectoriser takes no other loop");
  return HookMover(L, Analyses).run();
}

} // namespace ppprofiler
