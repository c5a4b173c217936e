#include "probes/DirectCalls.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ppprofiler {

bool canBeHandedSlot(const Function &F, const Target &Machine,
                     const SmallPtrSetImpl<const Function *> &Planned) {
  // The optimiser gives this convention only where it has seen all callers, and
  // never to unoptimised code, which a debugger's user may call.
  if (!F.hasLocalLinkage() || F.getCallingConv() != CallingConv::Fast ||
      F.isVarArg() || F.hasOptNone() || !Machine.keepsNestRegister(F) ||
      F.getAttributes().hasAttrSomewhere(Attribute::Nest) ||
      F.getAttributes().hasAttrSomewhere(Attribute::InAlloca) ||
      any_of(F, [](const BasicBlock &Block) {
        return Block.getTerminatingMustTailCall();
      }))
    return false;
  return all_of(F.uses(), [&](const Use &Reference) {
    const auto *Call = dyn_cast<CallBase>(Reference.getUser());
    return Call && Call->isCallee(&Reference) && !Call->isMustTailCall() &&
           Call->getFunctionType() == F.getFunctionType() &&
           Planned.contains(Call->getFunction());
  });
}

static void redirect(CallBase &Call, Function &Callee) {
  assert(Callee.arg_size() == Call.arg_size() + 1 &&
         "the callee takes the same arguments, and then the slot");
  SmallVector<Value *> Arguments(Call.args());
  Arguments.push_back(
      PoisonValue::get(Callee.getArg(Call.arg_size())->getType()));
  SmallVector<OperandBundleDef> Bundles;
  Call.getOperandBundlesAsDefs(Bundles);
  CallBase *Longer = nullptr;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call)) {
    Longer = InvokeInst::Create(&Callee, Invoke->getNormalDest(),
                                Invoke->getUnwindDest(), Arguments, Bundles, "",
                                Call.getIterator());
  } else {
    auto *Plain =
        CallInst::Create(&Callee, Arguments, Bundles, "", Call.getIterator());
    Plain->setTailCallKind(cast<CallInst>(Call).getTailCallKind());
    Longer = Plain;
  }
  Longer->setCallingConv(Call.getCallingConv());
  Longer->setAttributes(Call.getAttributes());
  Longer->addParamAttr(Call.arg_size(), Attribute::Nest);
  Longer->copyMetadata(Call);
  Longer->copyIRFlags(&Call);
  Longer->takeName(&Call);
  Call.replaceAllUsesWith(Longer);
  Call.eraseFromParent();
}

Function *addSlotArgument(Function &F) {
  assert(F.hasLocalLinkage() && !F.isVarArg() &&
         "a caller that is not known would not pass the slot");
  SmallVector<Type *> Parameters(F.getFunctionType()->params());
  Parameters.push_back(PointerType::getUnqual(F.getContext()));
  Function *Longer =
      Function::Create(FunctionType::get(F.getReturnType(), Parameters, false),
                       F.getLinkage(), F.getAddressSpace());
  F.getParent()->getFunctionList().insert(F.getIterator(), Longer);
  Longer->copyAttributesFrom(&F);
  Longer->setComdat(F.getComdat());
  Longer->addParamAttr(F.arg_size(), Attribute::Nest);
  Longer->copyMetadata(&F, 0);
  F.clearMetadata();
  Longer->takeName(&F);
  Longer->splice(Longer->begin(), &F);
  for (auto [Old, New] : zip(F.args(), Longer->args())) {
    Old.replaceAllUsesWith(&New);
    New.takeName(&Old);
  }
  for (User *Call : make_early_inc_range(F.users()))
    redirect(*cast<CallBase>(Call), *Longer);
  // What is left are references from metadata.
  F.replaceAllUsesWith(Longer);

  // A debugger would not pass the slot.
  if (DISubprogram *Described = Longer->getSubprogram())
    if (DISubroutineType *Type = Described->getType())
      Described->replaceType(
          MDNode::replaceWithPermanent(Type->cloneWithCC(dwarf::DW_CC_nocall)));
  return Longer;
}

} // namespace ppprofiler
