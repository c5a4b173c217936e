#include "TimerSignal.h"

#include "Syscall.h"
#include "arch/Processor.h"

/// Missing before glibc 2.32, whose libpthread installs its handlers at once.
extern "C" __attribute__((weak, visibility("default"))) char
    IsSingleThreaded asm("__libc_single_threaded");

namespace ppprofiler::rt::os {
namespace {

using Handler = void (*)(int, siginfo_t *, void *);

struct KernelAction {
  Handler Function;
  uint64_t Flags;
  void (*Restorer)();
  uint64_t Mask;
};

} // namespace

static constexpr uint64_t HasRestorer = 0x04000000;
static constexpr uintptr_t IgnoresSignal = 1;

static TimerHandler OnTimer;
/// glibc's handler of the lasting signal, by which setuid reaches all threads.
static Handler Displaced;

static void onSignal(int Number, siginfo_t *Info, void *Context) {
  if (Info->si_code == SI_TIMER) {
    // Steps are so slow that the next sample would be due before this one ends.
    if (!arch::isSingleStepped())
      OnTimer(*Info, *static_cast<ucontext_t *>(Context));
  } else if (Number == LastingSignal) {
    Displaced(Number, Info, Context);
  }
}

/// Null for the default action, and for none.
static Handler handlerOf(int Number) {
  KernelAction Action = {};
  trySys(SYS_rt_sigaction, Number, 0, &Action, sizeof(Action.Mask));
  return Action.Flags & SA_SIGINFO &&
                 reinterpret_cast<uintptr_t>(Action.Function) > IgnoresSignal
             ? Action.Function
             : nullptr;
}

static int install(int Number) {
  KernelAction Ours = {onSignal,
                       SA_SIGINFO | SA_RESTART | SA_ONSTACK | HasRestorer,
                       ppprofilerSignalReturn, ~uint64_t{0}};
  return trySys(SYS_rt_sigaction, Number, &Ours, 0, sizeof(Ours.Mask)) == 0
             ? Number
             : 0;
}

int claimTimerSignal(TimerHandler Handler) {
  OnTimer = Handler;
  if (auto Present = handlerOf(LastingSignal)) {
    if (Present == onSignal)
      return LastingSignal;
    Displaced = Present;
    return install(LastingSignal);
  }
  // glibc has it already if the only thread has cancelled itself.
  auto Present = handlerOf(ProvisionalSignal);
  return Present && Present != onSignal ? 0 : install(ProvisionalSignal);
}

bool isLastingSignalReady() { return &IsSingleThreaded && !IsSingleThreaded; }

bool hasLostProvisionalSignal() {
  return handlerOf(ProvisionalSignal) != onSignal;
}

} // namespace ppprofiler::rt::os
