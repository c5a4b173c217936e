#include "analysis/Hooks.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ppprofiler {

Hook asHook(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || Call->arg_size() != 1)
    return {};
  const auto *Name = dyn_cast<GlobalVariable>(Call->getArgOperand(0));
  const Function *Callee = Call->getCalledFunction();
  if (!Name || !Callee)
    return {};
  bool Enters = Callee->getName() == EnterHookName;
  if (!Enters && Callee->getName() != ExitHookName)
    return {};
  return {Enters, SourceFunction::of(*Name)};
}

static FunctionType *hookType(const Module &M) {
  LLVMContext &Context = M.getContext();
  unsigned Space = M.getDataLayout().getDefaultGlobalsAddressSpace();
  return FunctionType::get(Type::getVoidTy(Context),
                           {PointerType::get(Context, Space)}, false);
}

bool ownsHookNames(const Module &M) {
  return any_of(ArrayRef<StringRef>{EnterHookName, ExitHookName},
                [&](StringRef Name) {
                  const GlobalValue *Global = M.getNamedValue(Name);
                  return Global && (!Global->isDeclaration() ||
                                    Global->getValueType() != hookType(M));
                });
}

static void makeUnobtrusive(Function &Marker) {
  if (Marker.hasFnAttribute(Attribute::NoMerge))
    return;
  // A merged pair of calls would no longer have constant arguments.
  Marker.addFnAttr(Attribute::NoMerge);
  Marker.addFnAttr("call-inline-cost", "0");
  Marker.setOnlyAccessesInaccessibleMemory();
  for (Attribute::AttrKind Kind :
       {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoCallback,
        Attribute::NoFree, Attribute::NoSync})
    Marker.addFnAttr(Kind);
}

CallInst *callMarker(IRBuilder<> &Builder, StringRef Name, FunctionType *Type,
                     ArrayRef<Value *> Arguments,
                     ArrayRef<OperandBundleDef> Bundles) {
  Function &F = *Builder.GetInsertBlock()->getParent();
  auto *Marker = cast<Function>(
      F.getParent()->getOrInsertFunction(Name, Type).getCallee());
  makeUnobtrusive(*Marker);
  CallInst *Call = Builder.CreateCall(Marker, Arguments, Bundles);
  if (F.hasFnAttribute(Attribute::StrictFP))
    Call->addFnAttr(Attribute::StrictFP);
  return Call;
}

DebugLoc locationFor(const Instruction &Neighbour) {
  if (Neighbour.getDebugLoc())
    return Neighbour.getDebugLoc();
  DISubprogram *Scope = Neighbour.getFunction()->getSubprogram();
  return Scope ? DILocation::get(Scope->getContext(), 0, 0, Scope) : nullptr;
}

HookInserter::HookInserter(Function &F) : F(F) {}

CallInst *HookInserter::insert(StringRef HookName, Instruction &Before,
                               Value *Funclet) {
  Module &M = *F.getParent();
  assert(Before.getFunction() == &F && "a hook goes into its own function");
  assert(!isa<PHINode>(Before) && !Before.isEHPad() &&
         "PHIs and pads must stay first in their block");
  if (!Name) {
    SourceFunction Own = ownFunction(F);
    assert(Own && "the function has no row for its hooks to name");
    Constant *Text = ConstantDataArray::getString(F.getContext(), Own.symbol());
    Name = new GlobalVariable(M, Text->getType(), /*isConstant=*/true,
                              GlobalValue::PrivateLinkage, Text, "__ppp_name");
    Name->setAlignment(Align(1));
    Own.attachTo(*Name);
  }
  IRBuilder<> Builder(&Before);
  Builder.SetCurrentDebugLocation(locationFor(Before));
  SmallVector<OperandBundleDef, 1> Bundles;
  if (Funclet)
    Bundles.emplace_back("funclet", Funclet);
  return callMarker(Builder, HookName, hookType(M), {Name}, Bundles);
}

void HookInserter::insertEntry() {
  Instruction *First = &*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  // Where there is such a call, it must stay first.
  if (auto *Call = dyn_cast<CallInst>(First))
    if (Call->getIntrinsicID() == Intrinsic::experimental_convergence_entry)
      First = First->getNextNode();
  CallInst *Call = insert(EnterHookName, *First, nullptr);
  // Without a line of its own, the hook stays part of the prologue, so that a
  // breakpoint on the function stops after the arguments are in place.
  if (DISubprogram *Scope = F.getSubprogram())
    Call->setDebugLoc(DILocation::get(F.getContext(), 0, 0, Scope));
}

CallInst *HookInserter::insertExit(Instruction &Before, Value *Funclet) {
  return insert(ExitHookName, Before, Funclet);
}

Instruction &lastPointBefore(Instruction &WayOut) {
  assert((isa<ReturnInst, ResumeInst>(WayOut)) &&
         "not a way out of a function");
  Instruction *Before = WayOut.getPrevNode();
  if (isa_and_nonnull<BitCastInst>(Before))
    Before = Before->getPrevNode();
  auto *Call = dyn_cast_or_null<CallInst>(Before);
  return Call && (Call->isMustTailCall() ||
                  Call->getIntrinsicID() == Intrinsic::experimental_deoptimize)
             ? *Call
             : WayOut;
}

void HookInserter::insertAll() {
  assert(!F.isPresplitCoroutine() && "the hooks would span its suspensions");
  insertEntry();
  for (BasicBlock &Block : F) {
    Instruction *WayOut = Block.getTerminator();
    if (!isa<ReturnInst, ResumeInst>(WayOut))
      continue;
    insertExit(lastPointBefore(*WayOut));
  }
}

void forgetMemoryEffects(Function &F) {
  auto Forget = [](auto &FunctionOrCall) {
    for (Attribute::AttrKind Kind :
         {Attribute::Memory, Attribute::Speculatable, Attribute::NoSync,
          Attribute::NoCallback, Attribute::NoFree})
      FunctionOrCall.removeFnAttr(Kind);
  };
  Forget(F);
  for (User *Use : F.users())
    if (auto *Call = dyn_cast<CallBase>(Use))
      if (Call->getCalledOperand() == &F)
        Forget(*Call);
}

void eraseUnusedNames(Module &M) {
  for (GlobalVariable &Global : make_early_inc_range(M.globals()))
    if (Global.use_empty() && SourceFunction::of(Global))
      Global.eraseFromParent();
}

} // namespace ppprofiler
