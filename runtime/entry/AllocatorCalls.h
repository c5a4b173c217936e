// The functions that are hooked while the heap is followed.

#ifndef PPPROFILER_ENTRY_ALLOCATORCALLS_H
#define PPPROFILER_ENTRY_ALLOCATORCALLS_H

#include <stddef.h>
#include <stdint.h>

namespace ppprofiler::rt {

/// What a function does with its arguments. But for the last four, each takes
/// up to three words in registers.
enum class AllocatorCall : uint8_t {
  Unlisted,
  SizeFirst,
  SizeSecond,
  SizeProduct,
  /// As posix_memalign.
  IntoPointer,
  Resizes,
  ResizesArray,
  Frees,
  // As in LibcCall.
  Maps,
  Unmaps,
  Remaps,
  Protects,
};

struct AllocatorFunction {
  AllocatorCall Does;
  /// No standard has its name, which may mean anything outside an allocator.
  bool IsExtension;
};

AllocatorFunction findAllocatorFunction(const char *Symbol);

/// All their symbols, and null past the last.
const char *allocatorSymbol(size_t Index);

} // namespace ppprofiler::rt

#endif
