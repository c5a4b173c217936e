// How a DLL finds the process's runtime on Windows. Every module carries one,
// and has a section that leads to it.

#ifndef PPPROFILER_LINK_WINDOWS_RUNTIMESECTION_H
#define PPPROFILER_LINK_WINDOWS_RUNTIMESECTION_H

#include "abi/Attach.h"

#define PPPROFILER_RUNTIME_SECTION ".ppprt"

namespace ppprofiler::rt {

/// The same in every version, so that a DLL of another is turned down, and does
/// not start a second runtime. Early versions end before Version.
struct RuntimeSection {
  /// Attaches Image, or detaches it if Attaches is zero. False if the runtime
  /// cannot work on this system. Call it with the loader's lock.
  bool (*Connect)(const abi::LoadedImage *Image, uintptr_t Attaches);
  /// Nonzero in a DLL that records the process, and is never unloaded. An
  /// executable's runtime always serves.
  uint64_t Serves;
  uint64_t Version;
};

} // namespace ppprofiler::rt

#endif
