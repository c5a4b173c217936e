#include "os/CpuTimer.h"

#include "Syscall.h"

#include <signal.h>
#include <time.h>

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

/// glibc keeps this signal for pthread_cancel, so a program can neither handle,
/// block nor wait for it, and glibc's own handler ignores a timer's.
static constexpr int TickSignal = 32;
static constexpr uint64_t HasRestorer = 0x04000000;
/// Shorter than any kernel's tick, which is what such timers advance by.
static constexpr long IntervalNs = 500'000;

static CpuTimer::Callback Tick;
static Handler Displaced;

static void onSignal(int Number, siginfo_t *Info, void *Context) {
  if (Info->si_code == SI_TIMER && Info->si_value.sival_ptr == &Tick) {
    Tick(registersOf(*static_cast<ucontext_t *>(Context)));
  } else if (Displaced) {
    // A cancellation never returns, and must not leave our mask behind.
    trySys(SYS_rt_sigprocmask, SIG_SETMASK,
           &static_cast<ucontext_t *>(Context)->uc_sigmask, 0,
           sizeof(uint64_t));
    Displaced(Number, Info, Context);
  }
}

/// A program's alternate stack may be too small for a signal frame, or freed.
/// But runtimes whose own stacks are tiny, as Go's are, set up a large one, and
/// rely on its use.
static uint64_t stackFlag() {
  constexpr size_t LargeStack = 32768;
  stack_t Alternate = {nullptr, 0, 0};
  trySys(SYS_sigaltstack, 0, &Alternate);
  return Alternate.ss_size >= LargeStack ? SA_ONSTACK : 0;
}

static bool installHandler() {
  KernelAction Old = {};
  trySys(SYS_rt_sigaction, TickSignal, 0, &Old, sizeof(uint64_t));
  if (Old.Function == onSignal)
    return true;
  if (Old.Flags & SA_SIGINFO)
    Displaced = Old.Function;
  KernelAction Ours = {onSignal,
                       SA_SIGINFO | SA_RESTART | stackFlag() | HasRestorer,
                       ppprofilerSignalReturn, ~uint64_t{0}};
  return trySys(SYS_rt_sigaction, TickSignal, &Ours, 0, sizeof(uint64_t)) == 0;
}

bool CpuTimer::start(Callback OnSample) {
  Tick = OnSample;
  sigevent Event;
  zeroBytes(&Event, sizeof(Event));
  Event.sigev_notify = SIGEV_THREAD_ID;
  Event.sigev_signo = TickSignal;
  Event.sigev_value.sival_ptr = static_cast<void *>(&Tick);
  Event._sigev_un._tid = static_cast<int>(trySys(SYS_gettid));
  int Id = 0;
  if (!installHandler() ||
      trySys(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &Event, &Id) != 0)
    return false;
  IdPlusOne = Id + 1;
  itimerspec Period = {{0, IntervalNs}, {0, IntervalNs}};
  return trySys(SYS_timer_settime, Id, 0, &Period, 0) == 0;
}

void CpuTimer::reclaimSignal() {
  if (Tick)
    installHandler();
}

void CpuTimer::stop() {
  if (int Running = __atomic_exchange_n(&IdPlusOne, 0, __ATOMIC_RELAXED))
    trySys(SYS_timer_delete, Running - 1);
}

} // namespace ppprofiler::rt::os
