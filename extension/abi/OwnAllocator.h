// How the runtime gets in front of a malloc, or a relative, that the program
// defines itself. No slot of the loader's leads there, so the function begins:
//
//   if (Own.TakesCall && Own.TakesCall(&Own))
//     return Own.Hook(its arguments);

#ifndef PPPROFILER_EXTENSION_ABI_OWNALLOCATOR_H
#define PPPROFILER_EXTENSION_ABI_OWNALLOCATOR_H

#include <stdint.h>

/// The section that has an OwnAllocator for each such function.
#define PPPROFILER_OWN_ALLOCATORS "ppp_allocators"

namespace ppprofiler::abi {

struct OwnAllocator {
  /// Null unless the heap is followed. It gives zero for the hook's own call.
  int (*TakesCall)(const OwnAllocator *);
  uintptr_t Hook;
  uintptr_t Function;
  /// The standard function that it is, by its own name or by an alias.
  const char *Symbol;
};

} // namespace ppprofiler::abi

#endif
