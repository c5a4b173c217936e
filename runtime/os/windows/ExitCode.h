// A process has the exit code of its last thread. If that is the sampler, it
// must end with the code of the thread that would have been the last.

#ifndef PPPROFILER_OS_WINDOWS_EXITCODE_H
#define PPPROFILER_OS_WINDOWS_EXITCODE_H

#include "Win32.h"

namespace ppprofiler::rt::os {

void noteOwnEnd();

/// For a thread that was ended with no notice, perhaps a while ago.
void noteTerminated(HANDLE Thread);

DWORD awaitLastExitCode();

} // namespace ppprofiler::rt::os

#endif
