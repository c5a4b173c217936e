// Names the code at an address by what its image exports.

#ifndef PPPROFILER_OS_LIBRARYFUNCTION_H
#define PPPROFILER_OS_LIBRARYFUNCTION_H

#include "File.h"
#include "support/Bytes.h"

namespace ppprofiler::rt::os {

/// Too large for the stack of a signal handler. Its texts lie in its own
/// buffers, and last until it is used again.
struct LibraryFunction {
  /// As the loader was given it, so it may be relative. The vDSO is "[vdso]".
  Bytes Path;
  /// Empty if the image has none.
  Bytes BuildId;
  /// What was added to the addresses in the image's file; on Windows, its base.
  uintptr_t Bias;
  /// Empty, and Start zero, unless an exported function covers the address.
  Bytes Symbol;
  uintptr_t Start;

  struct {
    char Path[LongestPath];
    char BuildId[64];
    /// A longer name is left out.
    char Symbol[4096];
    char Alias[4096];
    /// A part of one of the image's tables.
    alignas(uint64_t) char Table[24 << 10];
  } Buffers;
};

/// False if Address is in no executable or library. It may run in a signal
/// handler: it never faults, locks or allocates. It reads the image's whole
/// table of symbols. Signals must be held, and prepareToFindCode called before.
bool describeLibraryFunction(uintptr_t Address, LibraryFunction &Found);

} // namespace ppprofiler::rt::os

#endif
