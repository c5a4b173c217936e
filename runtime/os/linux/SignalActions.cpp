#include "SignalActions.h"

#include "SampleSignal.h"
#include "SignalStack.h"
#include "Syscall.h"
#include "arch/Processor.h"
#include "os/Memory.h"

namespace ppprofiler::rt::os {
namespace {

struct Fronted {
  /// The program's. It stays when the front goes, for a signal that is already
  /// on its way.
  KernelAction Action;
  SignalClaim Claim;
  bool IsInstalled;
  /// A call that we did not see has replaced the front, and its handler may
  /// call the front as the previous one. So it can have none again.
  bool IsGivenUp;
};

/// What ppprofilerSignalFront does next.
struct Route {
  /// Null to return from the signal.
  SignalHandler Handler;
  /// How far the frame has moved.
  intptr_t Distance;
};

} // namespace

extern "C" void ppprofilerSignalFront(int, siginfo_t *, void *);

static constexpr int LastSignal = 64;
static Fronted Signals[LastSignal + 1];
static bool AreCallsSeen;
/// Zero while the runtime fronts nothing.
static int OwnerPid;
/// Go's runtime asks the kernel itself for the signal stack, and ends the
/// program if its handler runs on any other.
static SignalHandler GosHandler;

static uint32_t Lock;
static __thread bool HoldsLock __attribute__((tls_model("initial-exec")));

// The program makes this call itself, so a sandbox allows it where it matters.
KernelAction KernelAction::of(int Number) {
  KernelAction Action = {};
  sys(SYS_rt_sigaction, Number, 0, &Action, sizeof(Mask));
  return Action;
}

bool KernelAction::install(int Number) const {
  return sys(SYS_rt_sigaction, Number, this, 0, sizeof(Mask)) == 0;
}

void prepareSignalActions() {
  OwnerPid = processId();
  setForkHandler([] {
    OwnerPid = processId();
    Lock = 0;
  });
}

bool areSignalActionsPrepared() { return OwnerPid != 0; }

void promiseSignalCalls() { AreCallsSeen = true; }
bool areSignalCallsSeen() { return AreCallsSeen; }

// Valgrind makes its own signal frames, and keeps track of where they are.
bool movesSignalFrames() { return AreCallsSeen && !arch::isUnderValgrind(); }

bool ownsSignalState() { return isSandboxed() || OwnerPid == processId(); }

static KernelAction frontFor(const Fronted &Own) {
  KernelAction Front = Own.Action;
  if (!Front.hasHandler())
    Front = {nullptr, SA_RESTART | SA_ONSTACK | KernelAction::HasRestorer,
             ppprofilerSignalReturn, ~uint64_t{0}};
  Front.Function = ppprofilerSignalFront;
  Front.Flags |= SA_SIGINFO;
  // A signal of ours must not use up the program's one shot.
  if (Own.Claim) {
    Front.Flags &= ~uint64_t{SA_RESETHAND};
    // A sample that touched the lost file inside the handler of SIGBUS would be
    // fatal.
    Front.Mask |= SampleSignals;
  }
  return Front;
}

/// Go has one handler for its faults and for preempting a goroutine.
static bool isGos(int Number, const KernelAction &Action) {
  constexpr uint64_t Flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  return Number == SIGURG && (Action.Flags & Flags) == Flags &&
         Action.Mask & signalBit(SIGTERM) &&
         Action.Function == Signals[SIGSEGV].Action.Function;
}

static void putFront(int Number) {
  Fronted &Own = Signals[Number];
  KernelAction Present = KernelAction::of(Number);
  // The program has got hold of the front in another way, and has put it back.
  if (Present.Function == ppprofilerSignalFront) {
    Own.IsInstalled = true;
    return;
  }
  // An ignored SIGIO is harmless, but a fault is fatal all the same.
  bool IsIgnored = Present.Function && !Present.hasHandler();
  bool IsGuarded = Own.Claim && !(IsIgnored && Number != SIGBUS);
  bool IsOnStack =
      movesSignalFrames() && Present.hasHandler() && Present.Flags & SA_ONSTACK;
  Own.IsInstalled = !Own.IsGivenUp && (IsGuarded || IsOnStack);
  if (!Own.IsInstalled)
    return;
  if (isGos(Number, Present))
    GosHandler = Present.Function;
  Own.Action = Present;
  frontFor(Own).install(Number);
}

static void withdrawFront(int Number) {
  Fronted &Own = Signals[Number];
  if (!Own.IsInstalled)
    return;
  KernelAction Present = KernelAction::of(Number);
  if (Present.Function == ppprofilerSignalFront) {
    Own.Action.install(Number);
  } else if (!Present.Function && Present.Flags == frontFor(Own).Flags) {
    // SA_RESETHAND has acted.
    Present.Flags = Own.Action.Flags;
    Present.install(Number);
  } else if (Present.hasHandler() && ownsSignalState()) {
    Own.IsGivenUp = true;
  }
}

/// Whether it took the lock. A holder may never come back, as after a fork that
/// libc did not make, so the wait is bounded.
static bool lockActions() {
  constexpr unsigned MostWaits = 50;
  if (HoldsLock)
    return false;
  for (unsigned Waits = 0;
       __atomic_exchange_n(&Lock, 1, __ATOMIC_ACQUIRE) && Waits < MostWaits;)
    Waits += !waitOn(Lock, 1) || __atomic_load_n(&Lock, __ATOMIC_RELAXED);
  return HoldsLock = true;
}

bool ActionChange::isNeeded(int Number, int Flags) {
  return OwnerPid && Number > 0 && Number <= LastSignal &&
         (Flags & SA_ONSTACK || Signals[Number].IsInstalled ||
          Signals[Number].Claim);
}

ActionChange::ActionChange(int Number)
    : Signal(Number), HasLock(lockActions()) {
  withdrawFront(Signal);
}

ActionChange::~ActionChange() {
  if (ownsSignalState())
    putFront(Signal);
  if (!HasLock)
    return;
  HoldsLock = false;
  __atomic_store_n(&Lock, 0, __ATOMIC_RELEASE);
  wakeOne(Lock);
}

void frontPresentHandlers() {
  for (int Number = 1; Number <= LastSignal; ++Number)
    if (!isSampleSignal(Number) && KernelAction::of(Number).Flags & SA_ONSTACK)
      ActionChange Fronts(Number);
}

void guardSignal(int Number, SignalClaim Claim) {
  if (Signals[Number].Claim || isSandboxed())
    return;
  ActionChange Fronts(Number);
  Signals[Number].Claim = Claim;
}

/// Does what the kernel would have done with no handler.
static void actWithoutHandler(int Number, const siginfo_t &Info,
                              bool IsIgnored) {
  bool IsFault =
      Number == SIGBUS && Info.si_code > 0 && Info.si_code != BUS_MCEERR_AO;
  if (IsIgnored && !IsFault)
    return;
  KernelAction().install(Number);
  // A fault comes again by itself. This signal comes as the front returns.
  if (!IsFault || Info.si_code == SI_KERNEL)
    sys(SYS_tgkill, sys(SYS_getpid), sys(SYS_gettid), Number);
}

/// Frame is the stack pointer with which the kernel, or a handler that chains
/// to the previous one, has entered the front.
extern "C" Route ppprofilerRouteSignal(int Number, siginfo_t *Info,
                                       ucontext_t *Context, uintptr_t Frame) {
  Fronted &Own = Signals[Number];
  // A caller may have nothing but the number to pass on.
  bool IsFromKernel = isSignalFrame(Frame, Info, Context);
  if (Own.Claim && IsFromKernel && Own.Claim(*Info))
    return {};
  KernelAction Action = Own.Action;
  if (Own.Claim && Action.hasHandler() && Action.Flags & SA_RESETHAND)
    Action.Function =
        __atomic_exchange_n(&Own.Action.Function, nullptr, __ATOMIC_RELAXED);
  if (!Action.hasHandler()) {
    if (IsFromKernel)
      actWithoutHandler(Number, *Info, Action.Function != nullptr);
    else if (Number == SIGBUS)
      KernelAction().install(Number);
    return {};
  }
  if (Own.Claim && IsFromKernel) {
    uint64_t Added =
        SampleSignals & ~Action.Mask & ~Context->uc_sigmask.__val[0];
    sys(SYS_rt_sigprocmask, SIG_UNBLOCK, &Added, 0, sizeof(Added));
  }
  if (!IsFromKernel || !(Action.Flags & SA_ONSTACK) ||
      Action.Function == GosHandler)
    return {Action.Function, 0};
  // With Go, the interrupted stack may be a goroutine's.
  return {Action.Function,
          moveSignalFrame(Frame, *Context,
                          reinterpret_cast<uintptr_t>(ppprofilerSignalFront),
                          /*MayUseInterruptedStack=*/!GosHandler)};
}

} // namespace ppprofiler::rt::os
