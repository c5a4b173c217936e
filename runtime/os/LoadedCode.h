// Finds any executable or library of the process, instrumented or not, from a
// signal handler. Nothing here locks, and memory that another thread unmaps
// meanwhile makes a search fail, not fault.

#ifndef PPPROFILER_OS_LOADEDCODE_H
#define PPPROFILER_OS_LOADEDCODE_H

#include <stddef.h>
#include <stdint.h>

namespace ppprofiler::rt::os {

/// Copies memory that may not be mapped; false if any of it is not. Signals
/// must be held.
bool readMemory(void *To, uintptr_t From, size_t Size);

struct AddressRange {
  uintptr_t Start;
  uintptr_t End;

  bool contains(uintptr_t Address) const {
    return Address - Start < End - Start;
  }
};

struct LoadedCode {
  AddressRange Range;
  /// Its .eh_frame_hdr; zero if it has none.
  uintptr_t FrameIndex;
  /// The segment around FrameIndex, if that is never unmapped; else empty.
  AddressRange Permanent;
  /// Of its headers and build id. Zero if no image is there.
  uint64_t Fingerprint;
};

/// Call it first, where libc may be called.
void prepareToFindCode();

/// If no image holds Address, the result is the gap around it.
LoadedCode findLoadedCode(uintptr_t Address);

/// Of where all images start. Never zero.
uint64_t fingerprintOfImages();

/// False once the image is unloaded, even if another has taken its place.
bool isStillLoaded(const LoadedCode &Code);

} // namespace ppprofiler::rt::os

#endif
