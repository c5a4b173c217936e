#include "SampleSignal.h"

#include "Internal.h"
#include "SignalActions.h"
#include "Syscall.h"

namespace ppprofiler::rt::os {

/// glibc's handler of the lasting signal, by which setuid reaches all threads.
static SignalHandler Displaced;

static bool isOfSample(const siginfo_t &Info) {
  return Info.si_code == SI_TIMER || Info.si_code == POLL_IN ||
         Info.si_code == POLL_HUP;
}

static void onSignal(int Number, siginfo_t *Info, void *Context) {
  if (isOfSample(*Info))
    onSampleSignal(*Info, *static_cast<ucontext_t *>(Context));
  else if (Number == LastingSignal)
    Displaced(Number, Info, Context);
}

/// Null for the default action, and for none.
static SignalHandler handlerOf(int Number) {
  KernelAction Action = KernelAction::of(Number);
  return Action.Flags & SA_SIGINFO && Action.hasHandler() ? Action.Function
                                                          : nullptr;
}

static int install(int Number) {
  // A sample writes to the profile, which may have been truncated.
  KernelAction Ours = {onSignal,
                       SA_SIGINFO | SA_RESTART | SA_ONSTACK |
                           KernelAction::HasRestorer,
                       ppprofilerSignalReturn, ~signalBit(SIGBUS)};
  return Ours.install(Number) ? Number : 0;
}

int claimSampleSignal() {
  if (isSandboxed())
    return 0;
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

// A glibc that does not tell has installed its handlers from the start.
bool isLastingSignalReady() { return &LibcHasOneThread && !LibcHasOneThread; }

bool hasLostProvisionalSignal() {
  return handlerOf(ProvisionalSignal) != onSignal;
}

bool isPending(int Number) {
  uint64_t Pending = 0;
  trySys(SYS_rt_sigpending, &Pending, sizeof(Pending));
  return Pending & signalBit(Number);
}

bool takePending(int Number, siginfo_t &Info) {
  uint64_t Wanted = signalBit(Number);
  timespec AtOnce = {0, 0};
  return trySys(SYS_rt_sigtimedwait, &Wanted, &Info, &AtOnce, sizeof(Wanted)) ==
         Number;
}

void discardSampleSignals(int Number) {
  bool HasGlibcs = false;
  for (siginfo_t Info; takePending(Number, Info);)
    HasGlibcs |= !isOfSample(Info);
  if (HasGlibcs)
    trySys(SYS_tgkill, processId(), threadId(), Number);
}

} // namespace ppprofiler::rt::os
