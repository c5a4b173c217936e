#include "SignalStack.h"

#include "Internal.h"
#include "Syscall.h"
#include "os/CpuTimer.h"
#include "os/Memory.h"
#include "os/Thread.h"

#include <sys/mman.h>

namespace ppprofiler::rt::os {

/// Far more than a sample needs, as the program's handlers with SA_ONSTACK run
/// here too. Only the pages that are used take memory.
static constexpr size_t OurSize = Megabyte / 4;

char *mapSignalStack() {
  auto *Guard = static_cast<char *>(mapPages(OurSize + pageSize()));
  if (!Guard)
    return nullptr;
  trySys(SYS_mprotect, Guard, pageSize(), PROT_NONE);
  return Guard + pageSize();
}

stack_t describeSignalStack(char *Ours) { return {Ours, 0, OurSize}; }

static stack_t currentSignalStack() {
  stack_t Current = {nullptr, SS_DISABLE, 0};
  trySys(SYS_sigaltstack, 0, &Current);
  return Current;
}

SignalStack provideSignalStack(char *Ours) {
  stack_t Current = currentSignalStack();
  if (Current.ss_flags & SS_DISABLE) {
    Current = describeSignalStack(Ours);
    if (trySys(SYS_sigaltstack, &Current, 0) != 0)
      return SignalStack::Unfit;
  }
  if (Current.ss_sp == Ours)
    return SignalStack::Ours;
  // A sample may also come while one of the program's handlers runs there.
  constexpr size_t Slack = 512;
  size_t Frame = signalFrameSize();
  return Current.ss_size >= Frame + max(Frame, CpuTimer::CallbackStack) + Slack
             ? SignalStack::Programs
             : SignalStack::Unfit;
}

void withdrawSignalStack(const char *Ours) {
  const stack_t None = {nullptr, SS_DISABLE, 0};
  stack_t Current = currentSignalStack();
  if (Current.ss_sp != Ours)
    return;
  if (Current.ss_flags & SS_ONSTACK) {
    // One of the program's handlers runs here, and is setting its own.
    SignalsHeld Held;
    ppprofilerSigaltstackFromNowhere(&None);
  } else {
    trySys(SYS_sigaltstack, &None, 0);
  }
}

} // namespace ppprofiler::rt::os
