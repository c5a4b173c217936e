// The one line that a process may get on its standard error. It goes only to
// the file that standard error was when the program started.

#ifndef PPPROFILER_CORE_WARNING_H
#define PPPROFILER_CORE_WARNING_H

#include "support/Bytes.h"

namespace ppprofiler::rt {

/// A program may close standard error and reuse its number for data.
void rememberStandardError();

/// Prints the parts as a line, unless one was printed already. Call it while
/// Uninterrupted.
void warn(Bytes A, Bytes B = {}, Bytes C = {}, Bytes D = {}, Bytes E = {});

} // namespace ppprofiler::rt

#endif
