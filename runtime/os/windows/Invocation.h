// The program's arguments and environment in UTF-8. The C library's are in the
// code page, and not yet there when the first DLL starts.

#ifndef PPPROFILER_OS_WINDOWS_INVOCATION_H
#define PPPROFILER_OS_WINDOWS_INVOCATION_H

#include "abi/Attach.h"

namespace ppprofiler::rt::os {

/// What does not fit into a few pages is left out. It lasts as long as the
/// process.
const abi::ProgramArguments &readInvocation();

} // namespace ppprofiler::rt::os

#endif
