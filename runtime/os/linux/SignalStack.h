// The stack that samples run on. The running one may be a goroutine's or a
// fiber's, with no room for a signal frame, and the program's signal stack may
// be small, or freed. So the kernel has a signal stack of ours. The one that
// the program asked for is only remembered, and its handlers are moved there.
//
// A signal stack that was set by a call which we did not see stays in the
// kernel, and samples run on it if it has room. That is how Go sets its own.

#ifndef PPPROFILER_OS_LINUX_SIGNALSTACK_H
#define PPPROFILER_OS_LINUX_SIGNALSTACK_H

#include "os/Thread.h"

#include <signal.h>

namespace ppprofiler::rt::os {

/// Makes Spare ours for the calling thread, unless it has one, and maps one if
/// Spare is null. Returns the thread's; null if there is no memory.
char *adoptSignalStack(char *Spare);

enum class SignalStack { Ours, Programs, Unfit };

/// Gives the kernel ours if it can, and tells what it has then. Signals must be
/// held.
SignalStack provideSignalStack();

/// In the handler of a sample: whether it is on a signal stack. If not, or if
/// that is no longer the right one, the return from the signal installs ours.
bool mendSignalStack(ucontext_t &Interrupted);

/// SampleSource.cpp defines these, to go on with the samples or to pause them.
void noteNewSignalStack();
void noteUnfitSignalStack();

/// Before the system call sigaltstack, whose first argument is New.
void beforeUnseenSignalStack(uintptr_t New);

/// Spans a call of sigaltstack, during which the kernel has the program's.
class StackChange {
public:
  explicit StackChange(bool SetsStack);
  ~StackChange();
  StackChange(const StackChange &) = delete;
  StackChange &operator=(const StackChange &) = delete;

private:
  SignalsHeld Held;
  bool Sets;
  bool WasOurs;
};

/// Moves a frame that the kernel has put on our stack to where it would have
/// gone without us, and returns the distance. Entry is the address of the
/// handler that calls this.
intptr_t moveSignalFrame(uintptr_t Frame, ucontext_t &Context, uintptr_t Entry,
                         bool MayUseInterruptedStack);

/// Whether the caller runs on a signal stack that the kernel does not know of.
/// glibc's fortified longjmp then takes a jump to a lower address for an error.
bool isOnHiddenSignalStack();
/// Sets what tells whether every such longjmp is kept from making that check.
/// Otherwise a signal stack above the thread's own stays in the kernel.
void setJumpsVerifier(bool (*AreUnchecked)());

} // namespace ppprofiler::rt::os

#endif
