#include "analysis/Unwinding.h"

#include "analysis/FrontendMarks.h"

#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ppprofiler {

bool mayUnwindToCaller(const CallInst &Call) {
  if (Call.doesNotThrow() || Call.getFunction()->doesNotThrow() ||
      Call.isMustTailCall() ||
      Call.getCalledOperand()->getName().starts_with("llvm."))
    return false;
  // A pad of token type belongs to a garbage collector, and admits no other.
  if (Call.getFunction()->hasGC())
    return false;
  const auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand());
  return !Assembly || Assembly->canThrow();
}

bool usesFunclets(const Function &F) {
  if (F.hasPersonalityFn() &&
      isScopedEHPersonality(classifyEHPersonality(F.getPersonalityFn())))
    return true;
  return any_of(F, [](const BasicBlock &Block) {
    return Block.isEHPad() && !Block.isLandingPad();
  });
}

bool admitsCleanupPads(const Function &F) {
  // The first pad would make the function call _Unwind_SjLj_Register.
  return !usesFunclets(F) &&
         (!F.hasFnAttribute(SjLjAttribute) ||
          any_of(F, std::mem_fn(&BasicBlock::isLandingPad)));
}

static Function *declare(Module &M, StringRef Name, FunctionType *Type,
                         bool Weak) {
  if (Function *Existing = M.getFunction(Name))
    return Existing;
  return Function::Create(Type,
                          Weak ? GlobalValue::ExternalWeakLinkage
                               : GlobalValue::ExternalLinkage,
                          Name, M);
}

Constant *personalityInUse(Module &M) {
  for (Function &F : M) {
    if (!F.hasPersonalityFn())
      continue;
    EHPersonality Kind = classifyEHPersonality(F.getPersonalityFn());
    if (Kind != EHPersonality::Unknown && !isAsynchronousEHPersonality(Kind))
      return F.getPersonalityFn();
  }
  return nullptr;
}

Constant *linkedSehPersonality(Module &M) {
  if (Constant *InUse = personalityInUse(M))
    return isScopedEHPersonality(classifyEHPersonality(InUse)) ? nullptr
                                                               : InUse;
  if (!M.getFunction("__cxa_throw") && !M.getFunction("__cxa_rethrow"))
    return nullptr;
  return declare(M, "__gxx_personality_seh0",
                 FunctionType::get(Type::getInt32Ty(M.getContext()), true),
                 /*Weak=*/false);
}

void bindCallsToFunclets(Function &F) {
  assert(usesFunclets(F) && "there is no funclet to bind a call to");
  DenseMap<BasicBlock *, ColorVector> Funclets = colorEHFunclets(F);
  for (BasicBlock &Block : F) {
    const ColorVector &Around = Funclets[&Block];
    Value *Pad =
        Around.size() == 1 ? &*Around.front()->getFirstNonPHIIt() : nullptr;
    if (!isa_and_nonnull<FuncletPadInst>(Pad))
      continue;
    for (Instruction &I : make_early_inc_range(Block)) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (!Call || Call->getIntrinsicID() ||
          Call->getOperandBundle(LLVMContext::OB_funclet))
        continue;
      CallBase *Bound = CallBase::addOperandBundle(
          Call, LLVMContext::OB_funclet, OperandBundleDef("funclet", Pad),
          Call->getIterator());
      Bound->copyMetadata(*Call);
      Call->replaceAllUsesWith(Bound);
      Call->eraseFromParent();
    }
  }
}

Function *declareWeakly(Module &M, StringRef Name) {
  return declare(M, Name,
                 FunctionType::get(Type::getInt32Ty(M.getContext()), true),
                 /*Weak=*/true);
}

void makeUnwinderOptional(Module &M) {
  // The code generator calls this by name, long after unused declarations have
  // been dropped.
  LLVMContext &Context = M.getContext();
  auto *Type = FunctionType::get(Type::getVoidTy(Context),
                                 {PointerType::getUnqual(Context)}, false);
  appendToCompilerUsed(M, {declare(M, "_Unwind_Resume", Type, /*Weak=*/true)});
}

/// Functions of different personalities are not inlined into each other, so
/// this prefers one that the module has. A module without any may be linked
/// with no unwinder at all, so its references are weak.
static Constant *choosePersonality(Function &Needy) {
  Module &M = *Needy.getParent();
  if (Constant *InUse = personalityInUse(M))
    return InUse;
  Triple Target(M.getTargetTriple());
  auto *Type = FunctionType::get(Type::getInt32Ty(M.getContext()), true);
  if (Target.isWindowsMSVCEnvironment())
    return declare(M, "__CxxFrameHandler3", Type, /*Weak=*/false);

  bool Weak = Target.isOSLinux() && Target.isArch64Bit();
  if (Weak)
    makeUnwinderOptional(M);
  bool IsCxx = any_of(
      M, [](const Function &F) { return F.getName().starts_with("_Z"); });
  const char *Model =
      Target.isOSWindows() && Target.isArch64Bit() ? "seh0" : "v0";
  if (Needy.hasFnAttribute(SjLjAttribute))
    Model = "sj0";
  std::string Name =
      std::string(IsCxx ? "__gxx" : "__gcc") + "_personality_" + Model;
  return declare(M, Name, Type, Weak);
}

static StructType *usualExceptionType(LLVMContext &Context) {
  return StructType::get(PointerType::getUnqual(Context),
                         Type::getInt32Ty(Context));
}

static bool catchesEverything(const LandingPadInst &Pad) {
  for (unsigned I = 0; I < Pad.getNumClauses(); ++I) {
    const Constant *Clause = Pad.getClause(I);
    if (Pad.isCatch(I) ? Clause->isNullValue()
                       : Clause->getType()->getArrayNumElements() == 0)
      return true;
  }
  return false;
}

SmallVector<ResumeInst *> landUnmatchedExceptions(Function &F) {
  SmallVector<LandingPadInst *> Pads;
  for (BasicBlock &Block : F)
    if (LandingPadInst *Pad = Block.getLandingPadInst())
      if (!Pad->isCleanup() && !catchesEverything(*Pad) &&
          Pad->getType() == usualExceptionType(F.getContext()))
        Pads.push_back(Pad);

  SmallVector<ResumeInst *> Resumes;
  for (LandingPadInst *Pad : Pads) {
    Pad->setCleanup(true);
    Instruction *Handler = Pad->getNextNode();
    IRBuilder<> Builder(Handler);
    // The selector of a cleanup is zero.
    Value *Unmatched = Builder.CreateIsNull(Builder.CreateExtractValue(Pad, 1));
    Instruction *Placeholder = SplitBlockAndInsertIfThen(
        Unmatched, Handler->getIterator(), /*Unreachable=*/true);
    Resumes.push_back(IRBuilder<>(Placeholder).CreateResume(Pad));
    Placeholder->eraseFromParent();
  }
  return Resumes;
}

/// All pads and resumes of a function have one type.
static Type *exceptionTypeOf(Function &F) {
  for (BasicBlock &Block : F) {
    if (LandingPadInst *Pad = Block.getLandingPadInst())
      return Pad->getType();
    if (auto *Resume = dyn_cast<ResumeInst>(Block.getTerminator()))
      return Resume->getValue()->getType();
  }
  return usualExceptionType(F.getContext());
}

LandingPadInst *createCleanupPad(Function &F, Type *ExceptionType) {
  assert(F.hasPersonalityFn() && "a landing pad needs a personality");
  if (!ExceptionType)
    ExceptionType = exceptionTypeOf(F);
  IRBuilder<> Builder(BasicBlock::Create(F.getContext(), "ppp.unwind", &F));
  LandingPadInst *Pad = Builder.CreateLandingPad(ExceptionType, 0);
  Pad->setCleanup(true);
  return Pad;
}

namespace {

/// All unwind edges out of a funclet must agree. This finds the funclets that
/// have none yet, and so may get one to a new outermost pad.
class FuncletExits {
public:
  explicit FuncletExits(Function &F) {
    for (BasicBlock &Block : F) {
      Instruction *Last = Block.getTerminator();
      for (BasicBlock *Next : successors(Last)) {
        Instruction *Pad = &*Next->getFirstNonPHIIt();
        if (!isa<CleanupPadInst, CatchSwitchInst>(Pad))
          continue;
        for (Value *Left = funcletOf(*Last); Left && Left != parentOf(*Pad);
             Left = parentOf(*Left))
          UnwindsToPad.insert(Left);
      }
    }
  }

  bool reachesCaller(Instruction &I) const {
    for (Value *Pad = funcletOf(I); Pad; Pad = parentOf(*Pad))
      if (UnwindsToPad.contains(Pad))
        return false;
    return true;
  }

private:
  static Value *parentOf(Value &Pad) {
    Value *Parent = nullptr;
    if (auto *Switch = dyn_cast<CatchSwitchInst>(&Pad))
      Parent = Switch->getParentPad();
    else if (auto *Funclet = dyn_cast<FuncletPadInst>(&Pad))
      Parent = Funclet->getParentPad();
    return dyn_cast_or_null<Instruction>(Parent);
  }

  static Value *funcletOf(Instruction &I) {
    if (isa<CatchSwitchInst>(I))
      return &I;
    if (auto *Return = dyn_cast<CleanupReturnInst>(&I))
      return Return->getCleanupPad();
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (auto Bundle = Call->getOperandBundle(LLVMContext::OB_funclet))
        return Bundle->Inputs.front();
    return nullptr;
  }

  SmallPtrSet<Value *, 8> UnwindsToPad;
};

} // namespace

static bool unwindsToCaller(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return mayUnwindToCaller(*Call);
  if (const auto *Switch = dyn_cast<CatchSwitchInst>(&I))
    return Switch->unwindsToCaller();
  const auto *Return = dyn_cast<CleanupReturnInst>(&I);
  return Return && Return->unwindsToCaller();
}

static void redirectUnwinding(Instruction &I, BasicBlock &Pad) {
  assert(unwindsToCaller(I) && "it has an unwind edge already, or needs none");
  assert(Pad.isEHPad() && "only a pad can be unwound to");
  if (auto *Call = dyn_cast<CallInst>(&I)) {
    changeToInvokeAndSplitBasicBlock(Call, &Pad);
    return;
  }
  // An unwind destination cannot be added in place.
  IRBuilder<> Builder(&I);
  if (auto *Switch = dyn_cast<CatchSwitchInst>(&I)) {
    CatchSwitchInst *Redirected = Builder.CreateCatchSwitch(
        Switch->getParentPad(), &Pad, Switch->getNumHandlers());
    for (BasicBlock *Handler : Switch->handlers())
      Redirected->addHandler(Handler);
    Redirected->takeName(Switch);
    Switch->replaceAllUsesWith(Redirected);
  } else {
    Builder.CreateCleanupRet(cast<CleanupReturnInst>(I).getCleanupPad(), &Pad);
  }
  I.eraseFromParent();
}

static BasicBlock *createExitPad(Function &F, HookInserter &Hooks) {
  if (!F.hasPersonalityFn())
    F.setPersonalityFn(choosePersonality(F));
  if (!usesFunclets(F)) {
    LandingPadInst *Pad = createCleanupPad(F);
    Hooks.insertExit(*IRBuilder<>(Pad->getParent()).CreateResume(Pad));
    return Pad->getParent();
  }
  IRBuilder<> Builder(BasicBlock::Create(F.getContext(), "ppp.unwind", &F));
  CleanupPadInst *Pad =
      Builder.CreateCleanupPad(ConstantTokenNone::get(F.getContext()));
  Hooks.insertExit(*Builder.CreateCleanupRet(Pad), Pad);
  return Pad->getParent();
}

void addExitsForUnwinding(Function &F, HookInserter &Hooks) {
  if (F.doesNotThrow())
    return;
  for (ResumeInst *Resume : landUnmatchedExceptions(F))
    Hooks.insertExit(*Resume);

  FuncletExits Funclets(F);
  SmallVector<Instruction *> WaysOut;
  for (Instruction &I : instructions(F))
    if (unwindsToCaller(I) && Funclets.reachesCaller(I))
      WaysOut.push_back(&I);
  if (WaysOut.empty())
    return;
  BasicBlock *Pad = createExitPad(F, Hooks);
  for (Instruction *WayOut : WaysOut)
    redirectUnwinding(*WayOut, *Pad);
}

} // namespace ppprofiler
