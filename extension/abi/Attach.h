// How an executable or a shared library joins the process's runtime.

#ifndef PPPROFILER_EXTENSION_ABI_ATTACH_H
#define PPPROFILER_EXTENSION_ABI_ATTACH_H

#include "abi/ProbeAbi.h"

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

/// The fields up to Path are the same in every version, so that a runtime can
/// name a library that it cannot serve.
struct LoadedImage {
  /// PPPROFILER_ABI_VERSION of whatever linked the image.
  uintptr_t Version;
  /// What the loader added to the addresses in Segments.
  uintptr_t Bias;
  const Segment *Segments;
  size_t SegmentCount;
  const char *Path;

  /// The program's own hooks, if the image's link has found any.
  Hook EnterHook = nullptr;
  Hook ExitHook = nullptr;
  /// The section that has a Unit for each instrumented object, of any version.
  uintptr_t UnitsStart = 0;
  uintptr_t UnitsEnd = 0;
  /// It has an object of version 1, which had no unit.
  bool HasObjectWithoutUnit = false;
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
