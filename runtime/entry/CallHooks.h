// Tells the recorder of each call that any module makes to a function of glibc
// that enters the kernel or may sleep. LibcCalls.cpp lists those functions.

#ifndef PPPROFILER_ENTRY_CALLHOOKS_H
#define PPPROFILER_ENTRY_CALLHOOKS_H

#include "abi/Attach.h"

namespace ppprofiler::rt {

#ifdef _WIN32

// There, samples see a thread that waits.
inline bool hookCalls() { return false; }
inline void checkCallsAreHooked(const abi::LoadedImage &) {}
inline bool areCallsHooked() { return false; }

#else

/// As the runtime starts, before followNewModules. False in a static program,
/// and under a sanitizer or Valgrind.
bool hookCalls();

/// For each module with probes, after followNewModules.
void checkCallsAreHooked(const abi::LoadedImage &Image);

/// Whether the hooks see every direct call that code with probes makes to a
/// listed function that may sleep. Not so if such code was built with -fno-plt,
/// or calls an interposer; the hooks then still see other calls. It may turn
/// false at any time, but never true again. printf, scanf and their variadic
/// relatives are not listed.
bool areCallsHooked();

#endif

} // namespace ppprofiler::rt

#endif
