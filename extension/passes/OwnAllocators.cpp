#include "passes/OwnAllocators.h"

#include "analysis/Hooks.h"

#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace ppprofiler {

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

void keepCallsOfAllocators(Module &M) {
  for (Function &F : M) {
    if (F.isDeclarationForLinker() || F.hasLocalLinkage() || F.arg_empty() ||
        F.hasFnAttribute(Attribute::AlwaysInline) ||
        F.hasFnAttribute(Attribute::Naked) ||
        !F.getArg(0)->getType()->isIntOrPtrTy() ||
        !isStandardAllocator(F.getName()))
      continue;
    F.addFnAttr(Attribute::NoInline);
    // An allocator's free may be empty.
    Instruction &First = *F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    IRBuilder<> Builder(&First);
    Builder.SetCurrentDebugLocation(locationFor(First));
    auto *Type =
        FunctionType::get(Builder.getVoidTy(), F.getArg(0)->getType(), false);
    Builder
        .CreateCall(InlineAsm::get(Type, "", "r", /*hasSideEffects=*/true),
                    F.getArg(0))
        ->setDoesNotThrow();
  }
}

} // namespace ppprofiler
