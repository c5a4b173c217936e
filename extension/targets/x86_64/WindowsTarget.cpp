// x86-64 Windows.

#include "targets/Target.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace ppprofiler {
namespace {

class WindowsTarget : public Target {
public:
  // Each module's thread-local variables are a block of their own, and the
  // thread has a table of those. Offset's upper half is the index into that.
  Value *threadWord(IRBuilder<> &Builder, Value *Offset) const override {
    constexpr unsigned RelativeToGs = 256;
    constexpr uint64_t TableInTeb = 0x58;
    Type *Pointer = Builder.getPtrTy();
    // A fiber changes its thread behind the optimiser's back.
    LoadInst *Table = Builder.CreateLoad(
        Pointer,
        Builder.CreateIntToPtr(Builder.getInt64(TableInTeb),
                               Builder.getPtrTy(RelativeToGs)),
        /*isVolatile=*/true);
    LoadInst *Block = Builder.CreateLoad(
        Pointer,
        Builder.CreateGEP(Pointer, Table, Builder.CreateLShr(Offset, 32)));
    Table->setNoSanitizeMetadata();
    Block->setNoSanitizeMetadata();
    return Builder.CreatePtrAdd(Block, Builder.CreateAnd(Offset, UINT32_MAX));
  }

  // The back end restores a wrong frame pointer there, so such a function works
  // only while it keeps nothing in its frame.
  StringRef reasonForNoCalls(const Function &F) const override {
    const Function *Setjmp = F.getParent()->getFunction("llvm.eh.sjlj.setjmp");
    bool CallsIt = Setjmp && any_of(Setjmp->users(), [&](const User *Call) {
                     return cast<Instruction>(Call)->getFunction() == &F;
                   });
    return CallsIt ? ": it calls __builtin_setjmp" : "";
  }

  StringRef nestRegister() const override { return x86Target().nestRegister(); }

  bool addAtOnce(IRBuilder<> &Builder, Value *Counter,
                 Value *Amount) const override {
    return x86Target().addAtOnce(Builder, Counter, Amount);
  }

  void prepareForCalls(Function &F) const override {
    x86Target().prepareForCalls(F);
  }

  SystemCall systemCall(uint64_t) const override { return SystemCall::Other; }

  bool keepsNestRegister(const Function &F) const override {
    return x86Target().keepsNestRegister(F);
  }
};

} // namespace

const Target &windowsTarget() {
  static const WindowsTarget Instance;
  return Instance;
}

} // namespace ppprofiler
