// x86-64 Linux.

#include "targets/Target.h"

#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace ppprofiler {
namespace {

class X86Target : public Target {
public:
  Value *threadWord(IRBuilder<> &Builder, Value *Offset) const override {
    constexpr unsigned RelativeToFs = 257;
    return Builder.CreateIntToPtr(Offset, Builder.getPtrTy(RelativeToFs));
  }

  StringRef nestRegister() const override { return "{r10}"; }

  bool addAtOnce(IRBuilder<> &Builder, Value *Counter,
                 Value *Amount) const override {
    Type *Word = Builder.getInt64Ty();
    Type *Pointer = Builder.getPtrTy();
    CallInst *Call = Builder.CreateCall(
        InlineAsm::get(FunctionType::get(Builder.getVoidTy(),
                                         {Pointer, Word, Pointer}, false),
                       "addq $1, $0", "=*m,er,*m,~{flags}",
                       /*hasSideEffects=*/true),
        {Counter, Amount, Counter});
    for (unsigned Operand : {0, 2})
      Call->addParamAttr(Operand, Attribute::get(Builder.getContext(),
                                                 Attribute::ElementType, Word));
    Call->setDoesNotThrow();
    Call->setCannotMerge();
    Call->setNoSanitizeMetadata();
    return true;
  }

  // A function that keeps its caller's vectors saves them around a call. The
  // back end would clear their upper halves after it has restored them.
  void prepareForCalls(Function &F) const override {
    constexpr StringRef Features = "target-features";
    if (F.getCallingConv() == CallingConv::PreserveAll &&
        F.hasFnAttribute(Features))
      F.addFnAttr(Features,
                  F.getFnAttribute(Features).getValueAsString().str() +
                      ",-vzeroupper");
  }

  SystemCall systemCall(uint64_t Number) const override {
    switch (Number) {
    case 157:
      return SystemCall::Prctl;
    case 317:
      return SystemCall::Seccomp;
    case 56:  // clone
    case 57:  // fork
    case 435: // clone3
      return SystemCall::Fork;
    default:
      return SystemCall::Other;
    }
  }

  // Split stacks, XRay's sleds and patched entries all use r10.
  bool keepsNestRegister(const Function &F) const override {
    return none_of(ArrayRef<StringRef>{"split-stack", "function-instrument",
                                       "xray-instruction-threshold",
                                       "fentry-call",
                                       "patchable-function-entry"},
                   [&](StringRef Name) { return F.hasFnAttribute(Name); });
  }
};

} // namespace

const Target &x86Target() {
  static const X86Target Instance;
  return Instance;
}

} // namespace ppprofiler
