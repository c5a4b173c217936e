#include "analysis/Returns.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ppprofiler {

bool ReturningCalls::contains(const CallBase &Call) const {
  if (isa<InvokeInst>(Call) || Call.doesNotReturn() ||
      Call.hasFnAttr(Attribute::ReturnsTwice))
    return false;
  // Other assembly may make a system call, or switch stacks.
  if (const auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand()))
    return !Assembly->hasSideEffects() ||
           StringRef(Assembly->getAsmString()).trim().empty();
  return (Call.willReturn() && Call.doesNotThrow()) ||
         Callees.contains(Call.getCalledFunction());
}

ReturningCalls::ReturningCalls(const Module &M) {
  for (const Function &F : M)
    if (!F.isDeclarationForLinker() && !F.isInterposable())
      Callees.insert(&F);
  SmallVector<const Function *> Refuted;
  auto Check = [&](const Value &Any) {
    if (const auto *Call = dyn_cast<CallBase>(&Any);
        Call && !contains(*Call) && Callees.erase(Call->getFunction()))
      Refuted.push_back(Call->getFunction());
  };
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      Check(I);
  while (!Refuted.empty())
    for (const User *Caller : Refuted.pop_back_val()->users())
      Check(*Caller);
}

} // namespace ppprofiler
