#include "passes/OwnAllocators.h"

#include "abi/OwnAllocator.h"
#include "analysis/Hooks.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace ppprofiler {

/// Its value is the standard function's symbol.
static constexpr StringRef AllocatorAttribute = "ppprofiler-allocator";

static bool isStandardAllocator(StringRef Name) {
  // The placement forms, which take a second pointer, allocate nothing.
  for (StringRef Operator : {"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv"})
    if (StringRef Rest = Name; Rest.consume_front(Operator)) {
      Rest.consume_front("m");
      Rest.consume_front("St11align_val_t");
      return Rest.empty() || Rest == "RKSt9nothrow_t";
    }
  return is_contained({"malloc", "calloc", "realloc", "reallocarray",
                       "memalign", "aligned_alloc", "posix_memalign", "free",
                       "free_sized", "free_aligned_sized"},
                      Name);
}

static bool fitsHook(const Function &F) {
  constexpr size_t MostArguments = 3;
  return !F.isVarArg() && !F.arg_empty() && F.arg_size() <= MostArguments &&
         F.getCallingConv() == CallingConv::C &&
         all_of(F.args(), [](const Argument &Each) {
           return Each.getType()->isIntOrPtrTy() && !Each.hasByValAttr();
         });
}

// An allocator's free may be empty, so that nothing else needs its arguments.
static void keepCalls(Function &F) {
  F.addFnAttr(Attribute::NoInline);
  Instruction &First = *F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  IRBuilder<> Builder(&First);
  Builder.SetCurrentDebugLocation(locationFor(First));
  for (Argument &Each : F.args()) {
    auto *Type = FunctionType::get(Builder.getVoidTy(), Each.getType(), false);
    Builder
        .CreateCall(InlineAsm::get(Type, "", "r", /*hasSideEffects=*/true),
                    &Each)
        ->setDoesNotThrow();
  }
}

void keepCallsOfAllocators(Module &M) {
  if (!Triple(M.getTargetTriple()).isOSBinFormatELF())
    return;
  for (GlobalValue &Named : concat<GlobalValue>(M.functions(), M.aliases())) {
    if (Named.hasLocalLinkage() || !isStandardAllocator(Named.getName()))
      continue;
    auto *F = dyn_cast_or_null<Function>(Named.getAliaseeObject());
    if (!F || F->isDeclarationForLinker() || !fitsHook(*F) ||
        F->hasFnAttribute(Attribute::AlwaysInline) ||
        F->hasFnAttribute(Attribute::Naked) ||
        F->hasFnAttribute(AllocatorAttribute))
      continue;
    F->addFnAttr(AllocatorAttribute, Named.getName());
    keepCalls(*F);
  }
}

static GlobalVariable *describe(Function &F, StringRef Symbol) {
  Module &M = *F.getParent();
  IRBuilder<> Builder(M.getContext());
  Constant *Null = ConstantPointerNull::get(Builder.getPtrTy());
  Constant *Fields = ConstantStruct::getAnon(
      {Null, Null, &F, Builder.CreateGlobalString(Symbol, "", 0, &M)});
  auto *Own = new GlobalVariable(M, Fields->getType(), /*isConstant=*/false,
                                 GlobalValue::PrivateLinkage, Fields,
                                 "__ppp_allocator");
  Own->setExternallyInitialized(true);
  Own->setSection(PPPROFILER_OWN_ALLOCATORS);
  Own->setAlignment(Align(alignof(abi::OwnAllocator)));
  GlobalValue::SanitizerMetadata Unchecked;
  Unchecked.NoAddress = Unchecked.NoHWAddress = true;
  Own->setSanitizerMetadata(Unchecked);
  return Own;
}

static void addDetour(Function &F, GlobalVariable &Own) {
  LLVMContext &Context = F.getContext();
  BasicBlock &Body = F.getEntryBlock();
  SmallVector<Instruction *> Variables;
  for (Instruction &I : Body)
    if (auto *Each = dyn_cast<AllocaInst>(&I); Each && Each->isStaticAlloca())
      Variables.push_back(Each);
  auto *Entry = BasicBlock::Create(Context, "", &F, &Body);
  auto *Asks = BasicBlock::Create(Context, "", &F);
  auto *Leaves = BasicBlock::Create(Context, "", &F);
  for (Instruction *Each : Variables)
    Each->moveBefore(*Entry, Entry->end());

  IRBuilder<> Builder(Entry);
  auto Load = [&](size_t Offset) {
    return Builder.CreateLoad(
        Builder.getPtrTy(),
        Builder.CreateConstGEP1_64(Builder.getInt8Ty(), &Own, Offset),
        /*isVolatile=*/true);
  };
  Value *TakesCall = Load(offsetof(abi::OwnAllocator, TakesCall));
  Builder.CreateCondBr(Builder.CreateIsNotNull(TakesCall), Asks, &Body,
                       MDBuilder(Context).createUnlikelyBranchWeights());

  Builder.SetInsertPoint(Asks);
  CallInst *IsTaken = Builder.CreateCall(
      FunctionType::get(Builder.getInt32Ty(), Builder.getPtrTy(), false),
      TakesCall, &Own);
  IsTaken->setDoesNotThrow();
  Builder.CreateCondBr(Builder.CreateIsNotNull(IsTaken), Leaves, &Body);

  // With no frame left, the hook finds the allocator's caller on the stack.
  Builder.SetInsertPoint(Leaves);
  CallInst *Jump = Builder.CreateCall(
      F.getFunctionType(), Load(offsetof(abi::OwnAllocator, Hook)),
      SmallVector<Value *>(make_pointer_range(F.args())));
  Jump->setAttributes(F.getAttributes().removeFnAttributes(Context));
  Jump->setTailCallKind(CallInst::TCK_MustTail);
  if (Jump->getType()->isVoidTy())
    Builder.CreateRetVoid();
  else
    Builder.CreateRet(Jump);
}

bool addDetoursToAllocators(Module &M) {
  bool HasAny = false;
  for (Function &F : M) {
    Attribute Mark = F.getFnAttribute(AllocatorAttribute);
    if (!Mark.isValid())
      continue;
    HasAny = true;
    F.removeFnAttr(AllocatorAttribute);
    // The linker may take another definition in the place of a weak one.
    if (F.isDeclaration() || F.isWeakForLinker() || F.hasComdat() ||
        !fitsHook(F))
      continue;
    addDetour(F, *describe(F, Mark.getValueAsString()));
    forgetMemoryEffects(F);
  }
  return HasAny;
}

} // namespace ppprofiler
