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

template <typename T> bool readObject(T &To, uintptr_t From) {
  return readMemory(&To, From, sizeof(T));
}

/// Whether the page that starts there can be read at this moment. It is several
/// times faster than readMemory. Signals must be held.
bool isReadable(uintptr_t Page);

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

/// Learns how far the stack reaches that the calling thread was started on. No
/// other thread unmaps that stack. All zero bytes is a new one.
class OwnStack {
public:
  /// Its whole pages from StackPointer up. Empty if StackPointer is on another
  /// stack, such as a fiber's. Signals must be held.
  AddressRange above(uintptr_t StackPointer);

private:
  /// The thread pointer of the thread that the rest is about.
  uintptr_t Thread;
  AddressRange Known;
  /// An unreadable page below Known, such as the stack's guard; or zero.
  uintptr_t Floor;
};

} // namespace ppprofiler::rt::os

#endif
