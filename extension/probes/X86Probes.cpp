#include "X86Probes.h"

#include "X86Stubs.h"
#include "analysis/Unwinding.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ppprofiler {

// Operands: 2 is the abi::Module, 3 the abi::Site, 4 the stub and 5 the site's
// offset. A subsection keeps the way to the stub out of the function's own
// code.
static constexpr StringLiteral PassGate = R"(
  testq %r11, %r11
  jz 2f
  leaq ${3:c}(%rip), %r10
  jns 3f)";

static constexpr StringLiteral LoadCurrent = R"(
  movq %fs:(%r11), %rax)";

// Operand 6 is zero if its row began while nothing was recorded.
static constexpr StringLiteral UseKnownCurrent = R"(
  movq $6, %rax
  testq %rax, %rax
  jz 3f)";

static constexpr StringLiteral Count = R"(
  cmpq %r10, ${5:c}(%rax)
  jne 3f
  movq ${5:c}+16(%rax), %r10
  addq $$1, (%r10))";

static constexpr StringLiteral LoadRow = R"(
  movq ${5:c}+8(%rax), %r10)";

static constexpr StringLiteral Descend = R"(
  movq %r10, %fs:(%r11))";

static constexpr StringLiteral EnterEnd = R"(
2:
  .subsection 1
3:
  leaq 2b(%rip), %r11
  jmp ${4:c}
  .subsection 0)";

// Operands: 0 is the token, 1 the abi::Module and 2 the stub.
static constexpr StringLiteral Restore = R"(
  testq $0, $0
  jz 2f
  js 3f
  movq ${1:c}+8(%rip), %r11
  movq $0, %fs:(%r11))";

static constexpr StringLiteral OnlyIfSlow = R"(
  testq $0, $0
  js 3f)";

static constexpr StringLiteral ExitEnd = R"(
2:
  .subsection 1
3:
  movq $0, %r10
  leaq 2b(%rip), %r11
  jmp ${2:c}
  .subsection 0)";

static constexpr StringLiteral Resume = R"(
  testq $0, $0
  jz 2f
  movq ${1:c}+8(%rip), %r11
  movq $0, %fs:(%r11)
2:)";

/// Code that holds a call says so, which keeps the function's data out of the
/// red zone.
enum class Calls { No, Yes };

static CallInst *assemble(IRBuilder<> &Builder, Type *Result, const Twine &Code,
                          const Twine &Constraints, ArrayRef<Value *> Operands,
                          Calls HasCall) {
  SmallVector<Type *, 4> Types;
  for (Value *Operand : Operands)
    Types.push_back(Operand->getType());
  CallInst *Call = Builder.CreateCall(
      InlineAsm::get(FunctionType::get(Result, Types, false), inAttSyntax(Code),
                     (Constraints + ",~{r11},~{flags}").str(),
                     /*hasSideEffects=*/true,
                     /*isAlignStack=*/HasCall == Calls::Yes),
      Operands);
  Call->setDoesNotThrow();
  if (Call->getFunction()->hasFnAttribute(Attribute::StrictFP))
    Call->addFnAttr(Attribute::StrictFP);
  return Call;
}

static bool hasFramePointer(const Function &F) {
  return F.getFnAttribute("frame-pointer").getValueAsString() == "all" ||
         any_of(instructions(F), [](const Instruction &I) {
           const auto *Call = dyn_cast<IntrinsicInst>(&I);
           return Call && Call->getIntrinsicID() == Intrinsic::frameaddress;
         });
}

X86Probes::Tokens X86Probes::enter(IRBuilder<> &Builder, Form How,
                                   ArrayRef<Hook> Steps, SourceFunction Own,
                                   RowUse Use, Value *Outer) {
  bool WantsRowToken = Use != RowUse::None;
  bool HasFrame = hasFramePointer(*Builder.GetInsertBlock()->getParent());
  uint32_t Flags = HasFrame ? uint32_t{abi::SiteHasFrame} : 0;
  Flags |= How == Form::CountOnly ? uint32_t{abi::SiteCountsOnly} : 0;
  Flags |= How != Form::Compact ? uint32_t{abi::SiteInline} : 0;
  Flags |= Use == RowUse::Jump ? uint32_t{abi::SiteMayJump} : 0;
  Descriptors::Site Probe = Data.site(Steps, Own, Flags);
  SmallVector<Value *, 5> Operands = {
      Data.module(), Probe.Global,
      getStub(M, Data,
              How == Form::Compact ? Stub::EnterCompact
                                   : Stub::EnterFromInline),
      Builder.getInt32(Probe.Offset * sizeof(abi::Transition))};
  std::string Constraints = Outer ? "=&{ax},=&{r10}" : "={ax},={r10}";
  Constraints += ",^Ws,^Ws,^Ws,i";
  if (Outer) {
    Operands.push_back(Outer);
    Constraints += ",r";
  }
  if (HasFrame) {
    // This keeps the probe after the prologue.
    Operands.push_back(Builder.CreateIntrinsic(
        Intrinsic::frameaddress, {Builder.getPtrTy()}, {Builder.getInt32(0)}));
    Constraints += ",r";
  }

  std::string Code = "leaq ${3:c}(%rip), %r10\n  movl $5, %eax\n  call ${4:c}";
  if (How != Form::Compact) {
    Code = "movq ${2:c}(%rip), %r11\n  xorl %eax, %eax";
    Code += WantsRowToken ? "\n  xorl %r10d, %r10d" : "";
    Code += PassGate;
    Code += Outer ? UseKnownCurrent : LoadCurrent;
    Code += Count;
    Code += How == Form::Inline || WantsRowToken ? LoadRow : "";
    Code += How == Form::Inline ? Descend : "";
    Code += EnterEnd;
  }
  Type *Word = Builder.getInt64Ty();
  Value *Both =
      assemble(Builder, StructType::get(Word, Word), Code, Constraints,
               Operands, How == Form::Compact ? Calls::Yes : Calls::No);
  return {Builder.CreateExtractValue(Both, 0),
          WantsRowToken ? Builder.CreateExtractValue(Both, 1) : nullptr};
}

void X86Probes::exit(IRBuilder<> &Builder, Form How, Value *Token) {
  if (How == Form::Compact) {
    assemble(Builder, Builder.getInt64Ty(), "call ${2:c}", "={r10},0,i",
             {Token, getStub(M, Data, Stub::Exit)}, Calls::Yes);
    return;
  }
  assemble(Builder, Builder.getVoidTy(),
           (How == Form::Inline ? Restore : OnlyIfSlow) + ExitEnd,
           "r,^Ws,^Ws,~{r10}",
           {Token, Data.module(), getStub(M, Data, Stub::ExitFromInline)},
           Calls::No);
}

void X86Probes::resume(IRBuilder<> &Builder, Form How, Value *RowToken) {
  // A row's token is never negative, so an exit with it is just the store.
  if (How == Form::Compact)
    exit(Builder, How, RowToken);
  else
    assemble(Builder, Builder.getVoidTy(), Resume, "r,^Ws",
             {RowToken, Data.module()}, Calls::No);
}

Constant *X86Probes::personality() {
  // Link-time optimisation, for which clang sets these flags, inlines only
  // between functions of one personality.
  if (M.getModuleFlag("EnableSplitLTOUnit") || M.getModuleFlag("ThinLTO"))
    if (Constant *InUse = personalityInUse(M))
      return InUse;
  return getStub(M, Data, Stub::Personality);
}

Value *X86Probes::notify(IRBuilder<> &Builder, Value *Notice, Value *Argument) {
  Type *Word = Builder.getInt64Ty();
  Value *Both = assemble(Builder, StructType::get(Word, Word), "call ${4:c}",
                         "={ax},={r10},0,1,i,~{memory}",
                         {Builder.CreateZExtOrTrunc(Notice, Word),
                          Builder.CreateBitOrPointerCast(Argument, Word),
                          getStub(M, Data, Stub::Notify)},
                         Calls::Yes);
  return Builder.CreateExtractValue(Both, 0);
}

Value *X86Probes::beginWait(IRBuilder<> &Builder, WaitsIf Condition,
                            const CallBase &Call) {
  Value *Notice = Builder.getInt32(uint32_t(abi::Notice::WaitBegin));
  if (Condition == WaitsIf::Always)
    return notify(Builder, Notice, Builder.getInt64(0));
  // Both layouts are part of glibc's ABI. The first word of a mutex is zero
  // while it is free; a FILE has the bounds of its unread bytes at 8 and 16.
  StringRef Peek = Condition == WaitsIf::MutexIsTaken ? R"(
  movl ($1), %eax
  testl %eax, %eax
  jz 2f)"
                                                      : R"(
  movq 8($1), %r10
  cmpq 16($1), %r10
  movl $$0, %eax
  jb 2f)";
  return assemble(
      Builder, Builder.getInt64Ty(), Peek + R"(
  movl $2, %eax
  call ${3:c}
2:)",
      "={ax},r,i,i,~{r10}",
      {Call.getArgOperand(0), Notice, getStub(M, Data, Stub::Notify)},
      Calls::Yes);
}

void X86Probes::endWait(IRBuilder<> &Builder, Value *Begun) {
  assemble(Builder, Builder.getInt64Ty(), R"(
  testq %r10, %r10
  jz 2f
  movl $2, %eax
  call ${3:c}
2:)",
           "={r10},0,i,i,~{ax}",
           {Begun, Builder.getInt32(uint32_t(abi::Notice::WaitEnd)),
            getStub(M, Data, Stub::Notify)},
           Calls::Yes);
}

} // namespace ppprofiler
