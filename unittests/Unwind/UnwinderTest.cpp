#include "unwind/Unwinder.h"
#include "os/linux/Syscall.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include <csignal>
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <random>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <thread>
#include <unwind.h>

using namespace ppprofiler::rt;
using testing::Contains;

extern "C" {
void withoutTables(void (*Callee)());
void belowStaleWord(void (*Callee)(), uintptr_t Word);
void withMarkInRbx(void (*Callee)());
void throughStubWithoutTables(void (*Callee)());
void withFrameAddressInMemory(void (*Callee)());
}

asm(R"(
  .text
  nop
withoutTables:
  push %rax
  call *%rdi
  pop %rax
  ret

# Like generated code, it has a large frame and its own use for rbp.
belowStaleWord:
  push %rbx
  push %rbp
  push %rsi
  mov %rdi, %rbp
  sub $32768, %rsp
  mov %rsp, %rdi
  mov $4096, %ecx
  xor %eax, %eax
  rep stosq
  call *%rbp
  add $32776, %rsp
  pop %rbp
  pop %rbx
  ret

withMarkInRbx:
  .cfi_startproc
  push %rbx
  .cfi_adjust_cfa_offset 8
  .cfi_offset %rbx, -16
  mov $0x1234, %ebx
  call *%rdi
  pop %rbx
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc

stubWithoutTables:
  jmp *stubTarget(%rip)

throughStubWithoutTables:
  .cfi_startproc
  mov %rdi, stubTarget(%rip)
  jmp stubWithoutTables
  .cfi_endproc

withFrameAddressInMemory:
  .cfi_startproc
  mov %rsp, %rax
  .cfi_def_cfa_register %rax
  sub $200, %rsp
  and $-64, %rsp
  mov %rax, 8(%rsp)
  # *(rsp + 8) + 8
  .cfi_escape 0x0f, 5, 0x77, 8, 0x06, 0x23, 8
  call *%rdi
  mov 8(%rsp), %rsp
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc

  .local stubTarget
  .comm stubTarget, 8, 8
)");

namespace {

using Addresses = std::vector<uintptr_t>;

unwind::Unwinder Walker;

struct Stack {
  Addresses Functions;
  Addresses Returns;
  bool IsCut = false;
};

/// What walk() found last, by the unwinder and by the C++ runtime.
Stack Walked;
Addresses Expected;

void walk() {
  arch::Registers Here;
  arch::captureRegisters(Here);
  Walked = {};
  Walker.begin(Here);
  for (unwind::Frame Each; Walker.next(Each);) {
    Walked.Functions.push_back(Each.Function);
    Walked.Returns.push_back(Each.Address + 1);
  }
  Walked.IsCut = Walker.isCut();
  Expected.clear();
  _Unwind_Backtrace(
      [](_Unwind_Context *Context, void *) {
        int IsInterrupted = 0;
        if (uintptr_t Address = _Unwind_GetIPInfo(Context, &IsInterrupted))
          Expected.push_back(Address + IsInterrupted);
        return _URC_NO_REASON;
      },
      nullptr);
  Expected[0] = Walked.Returns[0];
}

template <typename Function> uintptr_t startOf(Function *F) {
  return reinterpret_cast<uintptr_t>(F);
}

class Unwinding : public testing::Test {
  void SetUp() override { os::prepareToFindCode(); }
};

int compareAndWalk(const void *, const void *) {
  walk();
  return 0;
}

void sortAndWalk() {
  int Pair[] = {2, 1};
  qsort(Pair, 2, sizeof(int), compareAndWalk);
}

TEST_F(Unwinding, AgreesWithTheCxxRuntimeThroughLibc) {
  // The second round has the rules in its cache.
  for (int Round = 0; Round < 2; ++Round) {
    sortAndWalk();
    EXPECT_EQ(Walked.Returns, Expected);
    EXPECT_THAT(Walked.Functions, Contains(startOf(sortAndWalk)));
    EXPECT_FALSE(Walked.IsCut);
  }
}

TEST_F(Unwinding, FinishesAThread) {
  std::thread(sortAndWalk).join();
  EXPECT_EQ(Walked.Returns, Expected);
  EXPECT_FALSE(Walked.IsCut);
}

void recurse(int Depth) { Depth ? recurse(Depth - 1) : walk(); }

TEST_F(Unwinding, FinishesADeepStack) {
  recurse(20000);
  EXPECT_THAT(Walked.Functions, Contains(startOf(recurse)).Times(20001));
  EXPECT_FALSE(Walked.IsCut);
}

TEST_F(Unwinding, CrossesASignalFrameOnAnotherStack) {
  std::vector<char> Room(1 << 20);
  stack_t Alternate = {Room.data(), 0, Room.size()};
  sigaltstack(&Alternate, nullptr);
  struct sigaction Action = {};
  Action.sa_handler = [](int) { walk(); };
  Action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  sigaction(SIGUSR1, &Action, nullptr);
  raise(SIGUSR1);
  Alternate.ss_flags = SS_DISABLE;
  sigaltstack(&Alternate, nullptr);
  EXPECT_EQ(Walked.Returns, Expected);
  EXPECT_FALSE(Walked.IsCut);
}

TEST_F(Unwinding, FinishesAFiber) {
  std::vector<char> Room(1 << 20);
  ucontext_t Main, Fiber;
  getcontext(&Fiber);
  Fiber.uc_stack = {Room.data(), 0, Room.size()};
  Fiber.uc_link = &Main;
  makecontext(&Fiber, sortAndWalk, 0);
  swapcontext(&Main, &Fiber);
  EXPECT_THAT(Walked.Functions, Contains(startOf(sortAndWalk)));
  EXPECT_FALSE(Walked.IsCut);
}

void callWithoutTables() { withoutTables(walk); }

TEST_F(Unwinding, CutsAtCodeWithoutTables) {
  callWithoutTables();
  EXPECT_EQ(Walked.Functions, Addresses{startOf(walk)});
  EXPECT_TRUE(Walked.IsCut);
}

/// The functions of each chain that resumeAfterCut led to.
std::vector<Stack> Resumed;

void walkAndResume() {
  arch::Registers Here;
  arch::captureRegisters(Here);
  Walker.begin(Here);
  unwind::Frame Each;
  while (Walker.next(Each))
    ;
  for (Resumed.clear(); Walker.resumeAfterCut();) {
    Stack &Chain = Resumed.emplace_back();
    while (Walker.next(Each))
      Chain.Functions.push_back(Each.Function);
    Chain.IsCut = Walker.isCut();
  }
}

uintptr_t returnAddress() { return addressOf(__builtin_return_address(0)); }
uintptr_t staleWord() { return returnAddress(); }

void callFromFramePointer(size_t Size, uintptr_t Word) {
  memset(alloca(Size), 0, Size);
  belowStaleWord(walkAndResume, Word);
}

TEST_F(Unwinding, ResumesInTheCallerOfCodeWithoutTables) {
  // A function's address follows no call, so it is no candidate.
  callFromFramePointer(100, startOf(withMarkInRbx) + 1);
  ASSERT_FALSE(Resumed.empty());
  EXPECT_EQ(Resumed[0].Functions[0], startOf(callFromFramePointer));
  EXPECT_GT(Resumed[0].Functions.size(), 5U);
  EXPECT_FALSE(Resumed[0].IsCut);
}

TEST_F(Unwinding, TriesTheNextWordAfterAStaleOne) {
  callFromFramePointer(100, staleWord());
  ASSERT_GE(Resumed.size(), 2U);
  EXPECT_EQ(Resumed[0].Functions[0], startOf(staleWord));
  EXPECT_EQ(Resumed[1].Functions[0], startOf(callFromFramePointer));
  EXPECT_FALSE(Resumed[1].IsCut);
}

TEST_F(Unwinding, DoesNotResumeAFinishedWalk) {
  walkAndResume();
  EXPECT_TRUE(Resumed.empty());
}

void checkSlotsAndRegisters() {
  asm volatile("xor %%ebx, %%ebx" ::: "rbx");
  arch::Registers Here;
  arch::captureRegisters(Here);
  Walker.begin(Here);
  unwind::Frame Inner, Each;
  ASSERT_TRUE(Walker.next(Inner));
  EXPECT_EQ(Inner.ReturnSlot, 0U);
  constexpr unsigned Rbx = 3;
  uintptr_t Mark = 0;
  for (; Walker.next(Each); Inner = Each) {
    EXPECT_EQ(*pointerAt<uintptr_t>(Each.ReturnSlot), Each.Address + 1);
    const unwind::KnownRegisters &Now = Walker.registers();
    EXPECT_EQ(Now.Values[arch::StackPointerRegister], Inner.FrameAddress);
    if (Each.Function == startOf(withMarkInRbx) && Now.has(Rbx))
      Mark = Now.Values[Rbx];
  }
  EXPECT_EQ(Mark, 0x1234U);
}

TEST_F(Unwinding, GivesEachFramesReturnSlotAndRegisters) {
  withMarkInRbx([] { withFrameAddressInMemory(checkSlotsAndRegisters); });
}

TEST_F(Unwinding, KnowsTheThreadsOwnStackFromOthers) {
  auto Check = [] {
    os::OwnStack Own = {};
    std::vector<char> Other(1 << 20);
    EXPECT_TRUE(Own.above(addressOf(&Own)).contains(addressOf(&Own)));
    EXPECT_EQ(Own.above(addressOf(Other.data())).End, 0U);
  };
  Check();
  std::thread(Check).join();
}

TEST_F(Unwinding, ForgetsAnUnloadedLibrary) {
  for (const char *Path : {RELAY3, RELAY9, RELAY3, RELAY_WITH_BASE}) {
    void *Library = dlopen(Path, RTLD_NOW);
    ASSERT_NE(Library, nullptr) << dlerror();
    reinterpret_cast<void (*)(void (*)())>(dlsym(Library, "relay"))(walk);
    dlclose(Library);
    EXPECT_EQ(Walked.Returns, Expected) << Path;
    EXPECT_FALSE(Walked.IsCut);
  }
}

struct {
  unsigned All, Wrong, InVdso, InLoader;
} Steps;

void stepThrough();

void onStep(int, siginfo_t *, void *Context) {
  arch::Registers Interrupted =
      os::registersOf(*static_cast<ucontext_t *>(Context));
  bool HasCaller = false;
  Walker.begin(Interrupted);
  for (unwind::Frame Each; Walker.next(Each);)
    HasCaller |= Each.Function == startOf(stepThrough);
  auto IsIn = [&](unsigned long Type) {
    return os::findLoadedCode(Interrupted.ProgramCounter).Range.Start ==
           getauxval(Type);
  };
  ++Steps.All;
  Steps.Wrong += !HasCaller || Walker.isCut();
  Steps.InVdso += IsIn(AT_SYSINFO_EHDR);
  Steps.InLoader += IsIn(AT_BASE);
}

/// Sets or clears the flag that makes each instruction trap.
extern "C" void toggleStepping();
asm(R"(
  .text
toggleStepping:
  .cfi_startproc
  pushf
  .cfi_adjust_cfa_offset 8
  xorl $0x100, (%rsp)
  popf
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc
)");

void doNothing() {}

void stepThrough() {
  toggleStepping();
  // The first call of each goes through the loader.
  timespec Now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &Now);
  char Digits[32];
  const tm Day = {};
  strftime(Digits, sizeof(Digits), "%Y", &Day);
  throughStubWithoutTables(doNothing);
  withFrameAddressInMemory(doNothing);
  toggleStepping();
}

TEST_F(Unwinding, WorksAtEveryInstruction) {
  struct sigaction Action = {};
  Action.sa_sigaction = onStep;
  Action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &Action, nullptr);
  stepThrough();
  EXPECT_GT(Steps.All, 1000U);
  EXPECT_GT(Steps.InVdso, 0U);
  EXPECT_GT(Steps.InLoader, 0U);
  EXPECT_EQ(Steps.Wrong, 0U);
}

/// Walks from registers that point anywhere, and counts the cut stacks.
unsigned walkGarbage(unsigned Walks) {
  constexpr size_t Size = 1 << 16;
  auto *Words =
      static_cast<uintptr_t *>(mmap(nullptr, 2 * Size, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(Words + Size / sizeof(*Words), Size, PROT_NONE);
  std::mt19937_64 Random(1);
  auto Anything = [&]() -> uintptr_t {
    const uintptr_t Near[] = {addressOf(Words), addressOf(Words) + Size - 64,
                              startOf(walk),    startOf(qsort),
                              Random(),         1};
    return Near[Random() % std::size(Near)] + Random() % Size;
  };
  std::generate_n(Words, Size / sizeof(*Words), Anything);
  unsigned Cut = 0;
  for (unsigned I = 0; I < Walks; ++I) {
    arch::Registers Start = {Anything(), {}};
    std::generate(std::begin(Start.Values), std::end(Start.Values), Anything);
    Walker.begin(Start);
    for (unwind::Frame Each; Walker.next(Each);)
      ;
    Cut += Walker.isCut();
    for (unsigned Tries = 0; I % 64 == 0 && Tries < 4; ++Tries)
      if (Walker.resumeAfterCut())
        for (unwind::Frame Each; Walker.next(Each);)
          ;
  }
  return Cut;
}

TEST_F(Unwinding, SurvivesGarbage) { EXPECT_GT(walkGarbage(20000), 19000U); }

void walkWithoutProcessVmReadv() {
  sock_filter Rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  sock_fprog Filter = {std::size(Rules), Rules};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter) != 0)
    _exit(2);
  sortAndWalk();
  _exit(Walked.Returns != Expected || Walked.IsCut || walkGarbage(2000) < 1900);
}

TEST_F(Unwinding, NeedsNoProcessVmReadv) {
  EXPECT_EXIT(walkWithoutProcessVmReadv(), testing::ExitedWithCode(0), "");
}

} // namespace
