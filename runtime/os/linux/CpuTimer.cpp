#include "os/CpuTimer.h"

#include "SignalStack.h"
#include "Syscall.h"
#include "TimerSignal.h"
#include "os/Clock.h"
#include "os/Memory.h"
#include "os/Thread.h"

#include <time.h>

namespace ppprofiler::rt::os {

/// Shorter than any kernel's tick, which is what such timers advance by.
static constexpr long IntervalNs = 500'000;
static constexpr long LeisurelyStartNs = 15'000'000;
/// Two of the longest tick.
static constexpr uint64_t LongestGapNs = 20'000'000;

static CpuTimer::Callback Tick;
static void (*OnGap)();
/// A forked child has its parent's, which is not running there.
static __thread CpuTimer *Latest __attribute__((tls_model("initial-exec")));

/// Zeroed in a forked child, which inherits no timer.
static struct Census {
  uint32_t Generation;
  uint32_t Running;
} *Timers;

static bool beginCensus() {
  static uint32_t Generations;
  if (!Timers) {
    void *Page = mapPages(pageSize());
    if (!Page || !wipeOnFork(Page, pageSize()))
      return false;
    Timers = static_cast<Census *>(Page);
  }
  if (!Timers->Generation)
    Timers->Generation = ++Generations;
  return true;
}

/// Each timer takes one of the signals that a user's processes may have queued,
/// as the program's own timers and its sigqueue do.
static uint64_t allowedTimers() {
  constexpr uint64_t LeftToProgram = 1024;
  uint64_t Limit = isSandboxed() ? 0 : limitOf(RLIMIT_SIGPENDING, 0);
  return lessOrZero(Limit, LeftToProgram) / 4;
}

struct TimerSignalHandler {
  static void handle(const siginfo_t &Info, ucontext_t &Interrupted) {
    CpuTimer *Timer = Latest;
    if (Info.si_value.sival_ptr != Timer || !Timer)
      return;
    // A system call that we did not see may have changed the signal stack.
    stack_t &Stack = Interrupted.uc_stack;
    uintptr_t Room = addressOf(&Timer) - addressOf(Stack.ss_sp);
    if (Stack.ss_size == 0) {
      // The return from the signal installs it.
      Stack = describeSignalStack(Timer->Stack);
    } else if (Room < CpuTimer::CallbackStack) {
      OnGap();
    } else {
      if (Timer->IsProvisional)
        Timer->LastCpuNs = threadCpuNs();
      CpuTimer::reclaimSignal();
      Tick(registersOf(Interrupted));
    }
  }
};

void CpuTimer::setGapHandler(void (*Handler)()) { OnGap = Handler; }

CpuTimer *CpuTimer::ofThisThread() {
  // A vfork child has its parent's memory, but not its thread id.
  bool IsOwn = Latest && Latest->isRunning() &&
               Latest->Generation == Timers->Generation &&
               Latest->Tid == threadId();
  return IsOwn ? Latest : nullptr;
}

/// Returns the new timer's id plus one, or zero.
int CpuTimer::create() {
  sigevent Event;
  zeroBytes(&Event, sizeof(Event));
  Event.sigev_notify = SIGEV_THREAD_ID;
  Event.sigev_signo = claimTimerSignal(TimerSignalHandler::handle);
  Event.sigev_value.sival_ptr = this;
  Event._sigev_un._tid = Tid;
  IsProvisional =
      Event.sigev_signo == ProvisionalSignal && !isLastingSignalReady();
  int Id = 0;
  return Event.sigev_signo && trySys(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID,
                                     &Event, &Id) == 0
             ? Id + 1
             : 0;
}

/// A delay of zero disarms it.
bool CpuTimer::arm(long DelayNs) const {
  itimerspec Period = {{0, IntervalNs}, {0, DelayNs}};
  return trySys(SYS_timer_settime, IdPlusOne - 1, 0, &Period, 0) == 0;
}

bool CpuTimer::armIfSafe() {
  switch (provideSignalStack(Stack)) {
  case SignalStack::Ours:
    return arm(IsHurried ? 1 : LeisurelyStartNs);
  case SignalStack::Programs:
    // Some coroutine libraries set a signal stack for a moment, and keep the
    // frames that a handler leaves on it.
    return arm(IsHurried ? IntervalNs : LeisurelyStartNs);
  case SignalStack::Unfit:
    break;
  }
  return false;
}

bool CpuTimer::start(Callback OnSample) {
  Tick = OnSample;
  if (!beginCensus() || Timers->Running >= allowedTimers())
    return false;
  Generation = Timers->Generation;
  if (!Stack)
    Stack = Latest ? Latest->Stack : mapSignalStack();
  IsHurried = false;
  Tid = threadId();
  IdPlusOne = Stack ? create() : 0;
  if (!IdPlusOne)
    return false;
  __atomic_add_fetch(&Timers->Running, 1, __ATOMIC_RELAXED);
  LastCpuNs = IsProvisional ? threadCpuNs() : 0;
  Latest = this;
  // It stays, for the program may yet choose another signal stack.
  if (!armIfSafe())
    OnGap();
  return true;
}

void CpuTimer::hurry() {
  if (CpuTimer *Timer = ofThisThread()) {
    Timer->IsHurried = true;
    resume();
  }
}

void CpuTimer::stop() {
  if (int Running = __atomic_exchange_n(&IdPlusOne, 0, __ATOMIC_RELAXED)) {
    trySys(SYS_timer_delete, Running - 1);
    __atomic_sub_fetch(&Timers->Running, 1, __ATOMIC_RELAXED);
  }
}

bool CpuTimer::areTooMany() {
  return Timers && Timers->Running > allowedTimers();
}

void CpuTimer::moveToLastingSignal() {
  if (IsHurried && hasLostProvisionalSignal() &&
      threadCpuNs() > LastCpuNs + LongestGapNs)
    OnGap();
  int Old = IdPlusOne;
  int New = create();
  if (!New) {
    OnGap();
    return;
  }
  // Another thread may have stopped it meanwhile.
  bool IsReplaced =
      Old && __atomic_compare_exchange_n(&IdPlusOne, &Old, New, false,
                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  trySys(SYS_timer_delete, (IsReplaced ? Old : New) - 1);
  if (IsReplaced && !armIfSafe())
    OnGap();
}

void CpuTimer::reclaimSignal() {
  if (!Latest || !Latest->IsProvisional || !isLastingSignalReady() ||
      !Latest->isRunning() || Latest->Generation != Timers->Generation)
    return;
  SignalsHeld Held;
  if (CpuTimer *Timer = ofThisThread(); Timer && Timer->IsProvisional)
    Timer->moveToLastingSignal();
}

void CpuTimer::suspend() {
  if (CpuTimer *Timer = ofThisThread())
    Timer->arm(0);
  if (Latest)
    withdrawSignalStack(Latest->Stack);
}

bool CpuTimer::isOwnStack(const void *Start) {
  return Latest && Latest->Stack == Start;
}

void CpuTimer::resume() {
  if (CpuTimer *Timer = ofThisThread(); Timer && !Timer->armIfSafe())
    OnGap();
}

} // namespace ppprofiler::rt::os
