// The stack that samples run on. The running one may be a goroutine's or a
// fiber's, with no room for a signal frame. So it is always the thread's
// alternate stack: the program's own if it has set one, and else ours.

#ifndef PPPROFILER_OS_LINUX_SIGNALSTACK_H
#define PPPROFILER_OS_LINUX_SIGNALSTACK_H

#include <signal.h>

namespace ppprofiler::rt::os {

/// Null if there is no memory.
char *mapSignalStack();
stack_t describeSignalStack(char *Ours);

enum class SignalStack { Ours, Programs, Unfit };

/// Gives the calling thread Ours if it has none, and tells what it has then.
SignalStack provideSignalStack(char *Ours);
/// Leaves the thread with none, if it has Ours.
void withdrawSignalStack(const char *Ours);

} // namespace ppprofiler::rt::os

#endif
