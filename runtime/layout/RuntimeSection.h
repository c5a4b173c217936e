// How a DLL finds the process's runtime on Windows. Every module carries one,
// and has a section that leads to it. DLLs outlive the toolchain that linked
// them, so nothing here may change.

#ifndef PPPROFILER_LAYOUT_RUNTIMESECTION_H
#define PPPROFILER_LAYOUT_RUNTIMESECTION_H

#include "AttachAbi.h"

#define PPPROFILER_RUNTIME_SECTION ".ppprt"

namespace ppprofiler::abi {

struct RuntimeSection {
  /// Attaches Image, or detaches it if Own is null. False if the runtime cannot
  /// work on this system. Call it with the loader's lock.
  bool (*Connect)(const LoadedImage *Image, const Units *Own);
  /// Nonzero in a DLL that records the process, and is never unloaded. An
  /// executable's runtime always serves.
  uint64_t Serves;
};

} // namespace ppprofiler::abi

#endif
