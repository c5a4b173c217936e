// How a shared library finds the process's runtime. Libraries outlive the
// toolchain that linked them, so nothing here may change.

#ifndef PPPROFILER_LAYOUT_ATTACHABI_H
#define PPPROFILER_LAYOUT_ATTACHABI_H

#include "abi/ProbeAbi.h"
#include "abi/ProbeAbi2.h"

#ifndef _WIN32
#include <elf.h>
#endif

namespace ppprofiler::abi {

#ifdef _WIN32
/// An image has none: its Bias is its base, where its headers are.
struct Segment;
#else
using Segment = Elf64_Phdr;
#endif

struct LoadedImage {
  Module *Probes;
  /// What the loader added to the addresses in Segments.
  uintptr_t Bias;
  const Segment *Segments;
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

/// The section of an image that has one for each object of probe ABI 2.
struct Units {
  abi2::Unit *First;
  abi2::Unit *End;

  abi2::Unit *begin() const { return First; }
  abi2::Unit *end() const { return End; }
};

/// The same for an image that may have such objects too.
using Connect2 = void (*)(const LoadedImage *Image,
                          const ProgramArguments *Arguments, const Units *Own);

} // namespace ppprofiler::abi

#endif
