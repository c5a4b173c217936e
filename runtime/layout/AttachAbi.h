// How a shared library finds the process's runtime. Libraries outlive the
// toolchain that linked them, so nothing here may change.

#ifndef PPPROFILER_LAYOUT_ATTACHABI_H
#define PPPROFILER_LAYOUT_ATTACHABI_H

#include "abi/ProbeAbi.h"

#include <elf.h>

namespace ppprofiler::abi {

struct LoadedImage {
  Module *Probes;
  /// What the loader added to the addresses in Segments.
  uintptr_t Bias;
  const Elf64_Phdr *Segments;
  size_t SegmentCount;
  const char *Path;
};

/// What the loader passes to a constructor.
struct ProgramArguments {
  int Count;
  char **Values;
  char **Environment;
};

/// Attaches Image, or detaches it if Arguments is null.
using Connect = void (*)(const LoadedImage *Image,
                         const ProgramArguments *Arguments);

} // namespace ppprofiler::abi

#endif
