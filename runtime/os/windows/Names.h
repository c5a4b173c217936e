// Between the system's UTF-16 and the runtime's UTF-8, whatever the code page.
// The runtime's paths have forward slashes, which Windows takes too.

#ifndef PPPROFILER_OS_WINDOWS_NAMES_H
#define PPPROFILER_OS_WINDOWS_NAMES_H

#include "Win32.h"
#include "os/File.h"

namespace ppprofiler::rt::os {

/// Terminated, in Buffer. What does not fit is cut off between two characters.
Bytes narrow(const wchar_t *Wide, size_t Length, char *Buffer, size_t Capacity);
Bytes narrowPath(const wchar_t *Wide, size_t Length, char *Buffer,
                 size_t Capacity);

/// In the form that is not bound by MAX_PATH; empty if it is no path. It lasts
/// until the next call, so callers have the ProcessLock.
const wchar_t *widePath(const char *Path);

Bytes pathOfModule(HMODULE Module, char (&Buffer)[LongestPath]);

} // namespace ppprofiler::rt::os

#endif
