// AArch64 Linux.

#include "targets/Target.h"

#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace ppprofiler {
namespace {

class AArch64Target : public Target {
public:
  // LLVM takes its own intrinsic for a constant, which it is not in a fiber
  // that moves to another thread.
  Value *threadWord(IRBuilder<> &Builder, Value *Offset) const override {
    CallInst *Pointer = Builder.CreateCall(
        InlineAsm::get(FunctionType::get(Builder.getPtrTy(), false),
                       "mrs $0, tpidr_el0", "=r", /*hasSideEffects=*/true));
    Pointer->setDoesNotThrow();
    Pointer->setNoSanitizeMetadata();
    return Builder.CreatePtrAdd(Pointer, Offset);
  }

  // It is x18 in LLVM 19, and x15 in LLVM 22.
  StringRef nestRegister() const override { return {}; }

  bool pushesReturnAddress() const override { return false; }

  // A call would have to leave streaming mode and save the matrix, through
  // routines that libgcc has only since release 14.
  StringRef reasonForNoCalls(const Function &F) const override {
    bool HasState = any_of(F.getAttributes().getFnAttrs(), [](Attribute Each) {
      StringRef Name = Each.isStringAttribute() ? Each.getKindAsString() : "";
      return Name.consume_front("aarch64_") &&
             (Name.starts_with("pstate_") || Name.contains("za") ||
              Name.ends_with("_zt0"));
    });
    return HasState ? ": it has SME state, which a probe would disturb" : "";
  }

  SystemCall systemCall(uint64_t Number) const override {
    switch (Number) {
    case 167:
      return SystemCall::Prctl;
    case 277:
      return SystemCall::Seccomp;
    case 220: // clone
    case 435: // clone3
      return SystemCall::Fork;
    default:
      return SystemCall::Other;
    }
  }

  // A linker's veneer may change only x16 and x17. But the program may have
  // reserved the register, and what is patched into an entry may use any.
  bool keepsNestRegister(const Function &F) const override {
    StringRef Features = F.getFnAttribute("target-features").getValueAsString();
    return !Features.contains("+reserve-x15") &&
           !Features.contains("+reserve-x18") &&
           none_of(ArrayRef<StringRef>{"function-instrument",
                                       "xray-instruction-threshold",
                                       "patchable-function-entry"},
                   [&](StringRef Name) { return F.hasFnAttribute(Name); });
  }
};

} // namespace

const Target &aarch64Target() {
  static const AArch64Target Instance;
  return Instance;
}

} // namespace ppprofiler
