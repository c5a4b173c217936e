#include "X86Stubs.h"

#include "analysis/Unwinding.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace ppprofiler {

// In all of these, operand 0 is the abi::Module and operand 1 is another stub.

static constexpr StringLiteral EnterCode = R"(
  movq ${0:c}(%rip), %r11
  testq %r11, %r11
  jns 4f
  movzwl 14(%r10), %eax
  shll $$5, %eax
  addq %fs:(%r11), %rax
  .rept 7
  cmpq %r10, (%rax)
  je 2f
  addq $$32, %rax
  .endr
  jmpq *${0:c}+16(%rip)
2:
  movq 16(%rax), %r11
  addq $$1, (%r11)
  movq ${0:c}+8(%rip), %r11
  testb $$1, 12(%r10)
  movq 8(%rax), %r10
  movq %fs:(%r11), %rax
  jnz 3f
  movq %r10, %fs:(%r11)
3:
  ret
4:
  jnz 5f
  xorl %eax, %eax
  xorl %r10d, %r10d
  ret
5:
  cmpq $$0, ${0:c}+16(%rip)
  je 6f
  jmpq *${0:c}+16(%rip)
6:
  pushq %r10
  .cfi_adjust_cfa_offset 8
  movzwl 8(%r10), %eax
  addq $$16, %r10
  call ${1:c}
  popq %rax
  .cfi_adjust_cfa_offset -8
  btsq $$63, %rax
  xorl %r10d, %r10d
  ret)";

static constexpr StringLiteral EnterCompactCode = R"(
  movq ${0:c}(%rip), %r11
  testq %r11, %r11
  jns 2f
  addq %fs:(%r11), %rax
  cmpq %r10, (%rax)
  jne ${1:c}
  movq 16(%rax), %r10
  addq $$1, (%r10)
  movq 8(%rax), %r10
  movq %fs:(%r11), %rax
  movq %r10, %fs:(%r11)
  ret
2:
  jnz ${1:c}
  xorl %eax, %eax
  xorl %r10d, %r10d
  ret)";

// The token of the program's own hooks is the site, with the sign bit set.
static constexpr StringLiteral ExitCode = R"(
  testq %r10, %r10
  jle 2f
  movq ${0:c}+8(%rip), %r11
  movq %r10, %fs:(%r11)
4:
  ret
2:
  jz 4b
  cmpq $$0, ${0:c}+24(%rip)
  je 3f
  jmpq *${0:c}+24(%rip)
3:
  pushq %rax
  .cfi_adjust_cfa_offset 8
  btrq $$63, %r10
  movzwl 8(%r10), %r11d
  movzwl 10(%r10), %eax
  leaq 16(%r10,%r11,4), %r10
  call ${1:c}
  popq %rax
  .cfi_adjust_cfa_offset -8
  ret)";

static constexpr StringLiteral NotifyCode = R"(
  cmpq $$0, ${0:c}+32(%rip)
  je 2f
  jmpq *${0:c}+32(%rip)
2:
  xorl %eax, %eax
  ret)";

static constexpr StringLiteral FromInlineCode = R"(
  .cfi_def_cfa_offset 0
  .cfi_register %rip, %r11
  leaq -128(%rsp), %rsp
  .cfi_def_cfa_offset 128
  pushq %r11
  .cfi_def_cfa_offset 136
  .cfi_offset %rip, -136
  call ${1:c}
  popq %r11
  .cfi_def_cfa_offset 128
  .cfi_register %rip, %r11
  leaq 128(%rsp), %rsp
  .cfi_def_cfa_offset 0
  notrack jmpq *%r11)";

// A hook is an ordinary function, so this saves all that one may change. 0xe7
// selects the state from x87 to AVX-512, which fits in 2752 bytes.
static constexpr StringLiteral CallHooksCode = R"(
  pushq %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  movq %rsp, %rbp
  .cfi_def_cfa_register %rbp
  pushq %rbx
  pushq %r12
  pushq %r13
  .cfi_offset %rbx, -24
  .cfi_offset %r12, -32
  .cfi_offset %r13, -40
  pushq %rcx
  pushq %rdx
  pushq %rsi
  pushq %rdi
  pushq %r8
  pushq %r9
  subq $$2752, %rsp
  andq $$-64, %rsp
  movq %r10, %r12
  movl %eax, %r13d
  movl ${0:c}+56(%rip), %ecx
  testl %ecx, %ecx
  jnz 2f
  movl $$1, %eax
  cpuid
  orl $$1, %ecx
  movl %ecx, ${0:c}+56(%rip)
2:
  movl %ecx, %ebx
  btl $$27, %ebx
  jc 3f
  fxsave64 (%rsp)
  jmp 4f
3:
  leaq 512(%rsp), %rdi
  movl $$8, %ecx
  xorl %eax, %eax
  rep stosq
  movl $$0xe7, %eax
  xorl %edx, %edx
  xsave64 (%rsp)
4:
  subl $$1, %r13d
  jc 5f
  movslq (%r12), %rax
  movq ${0:c}+40(%rip), %rcx
  btrq $$0, %rax
  cmovcq ${0:c}+48(%rip), %rcx
  addq %r12, %rax
  addq $$4, %r12
  movslq (%rax), %rdi
  addq %rax, %rdi
  testq %rcx, %rcx
  jz 4b
  callq *%rcx
  jmp 4b
5:
  btl $$27, %ebx
  jc 6f
  fxrstor64 (%rsp)
  jmp 7f
6:
  movl $$0xe7, %eax
  xorl %edx, %edx
  xrstor64 (%rsp)
7:
  leaq -72(%rbp), %rsp
  popq %r9
  popq %r8
  popq %rdi
  popq %rsi
  popq %rdx
  popq %rcx
  popq %r13
  popq %r12
  popq %rbx
  popq %rbp
  .cfi_def_cfa %rsp, 8
  ret)";

// Here the operands are the personalities of C and C++, either of which may be
// missing. C's comes first, as C++'s terminates a thread that is cancelled
// between calls. 8 is _URC_CONTINUE_UNWIND.
static constexpr StringLiteral PersonalityCode = R"(
  endbr64
  movq ${0:c}@GOTPCREL(%rip), %rax
  testq %rax, %rax
  cmovzq ${1:c}@GOTPCREL(%rip), %rax
  testq %rax, %rax
  jz 2f
  jmpq *%rax
2:
  movl $$8, %eax
  ret)";

namespace {

struct StubSource {
  StringLiteral Name;
  StringLiteral Code;
  std::optional<Stub> Uses;
};

} // namespace

static StubSource sourceOf(Stub Which) {
  switch (Which) {
  case Stub::Enter:
    return {"__ppp1_enter", EnterCode, Stub::CallHooks};
  case Stub::EnterCompact:
    return {"__ppp1_enter_compact", EnterCompactCode, Stub::Enter};
  case Stub::Exit:
    return {"__ppp1_exit", ExitCode, Stub::CallHooks};
  case Stub::Notify:
    return {"__ppp1_notify", NotifyCode, std::nullopt};
  case Stub::EnterFromInline:
    return {"__ppp1_enter_from_inline", FromInlineCode, Stub::Enter};
  case Stub::ExitFromInline:
    return {"__ppp1_exit_from_inline", FromInlineCode, Stub::Exit};
  case Stub::Personality:
    return {"__ppp1_personality", PersonalityCode, std::nullopt};
  case Stub::CallHooks:
    return {"__ppp1_call_hooks", CallHooksCode, std::nullopt};
  }
  llvm_unreachable("every stub has a source");
}

std::string inAttSyntax(const Twine &Code) {
  // The option's type is private to the backend: an enum in which Intel is 1.
  enum Syntax : int { Intel = 1 };
  const cl::Option *Chosen =
      cl::getRegisteredOptions().lookup("x86-asm-syntax");
  if (Chosen &&
      static_cast<const cl::opt<Syntax> *>(Chosen)->getValue() == Intel)
    return (".att_syntax\n" + Code + "\n.intel_syntax noprefix").str();
  return Code.str();
}

Function *getStub(Module &M, Descriptors &Data, Stub Which) {
  StubSource Source = sourceOf(Which);
  if (Function *Existing = M.getFunction(Source.Name))
    return Existing;

  LLVMContext &Context = M.getContext();
  Type *Void = Type::getVoidTy(Context);
  Function *F =
      Function::Create(FunctionType::get(Void, false),
                       GlobalValue::LinkOnceAnyLinkage, Source.Name, M);
  F->setAlignment(Align(Which == Stub::EnterCompact ? 64 : 32));
  F->setVisibility(GlobalValue::HiddenVisibility);
  F->setComdat(M.getOrInsertComdat(Source.Name));
  // The CFI directives need an unwind table entry to go into.
  F->setUWTableKind(UWTableKind::Async);
  for (Attribute::AttrKind Kind :
       {Attribute::Naked, Attribute::NoInline, Attribute::NoUnwind,
        Attribute::NoProfile, Attribute::NoSanitizeCoverage,
        Attribute::DisableSanitizerInstrumentation})
    F->addFnAttr(Kind);

  std::array<Value *, 2> Operands = {Data.module(), Data.module()};
  if (Source.Uses)
    Operands[1] = getStub(M, Data, *Source.Uses);
  if (Which == Stub::Personality) {
    if (!personalityInUse(M))
      makeUnwinderOptional(M);
    Operands = {declareWeakly(M, "__gcc_personality_v0"),
                declareWeakly(M, "__gxx_personality_v0")};
  }
  auto *Pointer = PointerType::getUnqual(Context);
  IRBuilder<> Builder(BasicBlock::Create(Context, "", F));
  Builder.CreateCall(
      InlineAsm::get(FunctionType::get(Void, {Pointer, Pointer}, false),
                     inAttSyntax(Source.Code), "^Ws,^Ws",
                     /*hasSideEffects=*/true),
      Operands);
  Builder.CreateUnreachable();
  return F;
}

} // namespace ppprofiler
