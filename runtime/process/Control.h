// What happens to a recording as a whole: it is stopped, reset, copied or
// ended.

#ifndef PPPROFILER_PROCESS_CONTROL_H
#define PPPROFILER_PROCESS_CONTROL_H

#include "Thread.h"

namespace ppprofiler::rt {

/// Brings the calling thread's times up to the present.
void checkpoint(Thread &Self);

/// For a thread that ends, perhaps from deep in its stack.
void leaveAllRows(Thread &Self);

// These must be called while Uninterrupted.
void stopRecording();
void startRecording();
void resetRecording();
bool writeSnapshot(Bytes Pattern);
void endRecording(format::Ending How);
/// After an exec that failed.
void continueRecording();
/// Gets by with no system call from now on.
void enterSandbox(bool IsStrict);

} // namespace ppprofiler::rt

#endif
