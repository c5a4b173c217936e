// The unwinder for this system's tables.

#ifndef PPPROFILER_UNWIND_WALKER_H
#define PPPROFILER_UNWIND_WALKER_H

#ifdef _WIN32
#include "windows/SehUnwinder.h"
#else
#include "Unwinder.h"
#endif

namespace ppprofiler::rt::unwind {

#ifdef _WIN32
using Walker = SehUnwinder;
#else
using Walker = Unwinder;
#endif

} // namespace ppprofiler::rt::unwind

#endif
