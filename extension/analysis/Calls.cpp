#include "analysis/Calls.h"

#include "analysis/Hooks.h"
#include "analysis/LoopHooks.h"
#include "analysis/Loops.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ppprofiler {

/// The code generator expands a copy of up to this size.
static constexpr uint64_t MaxInlineCopyBytes = 128;

bool isRealCall(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->isInlineAsm())
    return false;
  switch (Call->getIntrinsicID()) {
  case Intrinsic::not_intrinsic:
    return !asHook(I) && !asLoopMark(I) && !asRepeatMark(I);
  case Intrinsic::memcpy:
  case Intrinsic::memmove:
  case Intrinsic::memset: {
    const auto *Size = dyn_cast<ConstantInt>(cast<MemIntrinsic>(I).getLength());
    return !Size || Size->getValue().ugt(MaxInlineCopyBytes);
  }
  case Intrinsic::cos:
  case Intrinsic::exp:
  case Intrinsic::exp2:
  case Intrinsic::log:
  case Intrinsic::log10:
  case Intrinsic::log2:
  case Intrinsic::pow:
  case Intrinsic::sin:
  case Intrinsic::tan:
  case Intrinsic::eh_sjlj_setjmp:
  case Intrinsic::eh_sjlj_longjmp:
    return true;
  default:
    return false;
  }
}

Function *namedCallee(const CallBase &Call) {
  return dyn_cast<Function>(
      Call.getCalledOperand()->stripPointerCastsAndAliases());
}

std::string calleeSymbol(const CallBase &Call) {
  const auto *Callee =
      dyn_cast<GlobalValue>(Call.getCalledOperand()->stripPointerCasts());
  if (!Callee)
    return {};
  Intrinsic::ID Builtin = Call.getIntrinsicID();
  if (Builtin == Intrinsic::not_intrinsic)
    return GlobalValue::dropLLVMManglingEscape(Callee->getName()).str();
  std::string Symbol = Intrinsic::getBaseName(Builtin).rsplit('.').second.str();
  return Call.getType()->getScalarType()->isFloatTy() ? Symbol + "f" : Symbol;
}

Instruction *pointAfter(CallBase &Call) {
  assert(!Call.isMustTailCall() && "nothing may follow a musttail call");
  assert(!isa<CallBrInst>(Call) && "an asm goto returns to several points");
  auto *Invoke = dyn_cast<InvokeInst>(&Call);
  if (!Invoke)
    return Call.getNextNode();
  BasicBlock *Next = Invoke->getNormalDest();
  if (!Next->getSinglePredecessor())
    Next = SplitEdge(Invoke->getParent(), Next);
  return &*Next->getFirstInsertionPt();
}

bool isMomentary(const Function &F) {
  constexpr unsigned MaxInstructions = 48;
  unsigned Size = 0;
  for (const Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    Size += machineInstructions(I);
    if (Size > MaxInstructions || isRealCall(I) ||
        (Call && Call->isInlineAsm()))
      return false;
  }
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return BackEdges.empty();
}

unsigned machineInstructions(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    if (isRealCall(I))
      return 1 + Call->arg_size();
    const auto *Builtin = dyn_cast<IntrinsicInst>(Call);
    return Call->isInlineAsm() ||
           (Builtin && !Builtin->isAssumeLikeIntrinsic());
  }
  // These fold into an address or into the instruction that uses them.
  return !isa<PHINode, CastInst, GetElementPtrInst, AllocaInst, FreezeInst,
              ExtractValueInst, InsertValueInst, LandingPadInst>(I);
}

} // namespace ppprofiler
