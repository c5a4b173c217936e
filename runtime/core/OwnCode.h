// Tells the runtime's own machine code from the program's.

#ifndef PPPROFILER_CORE_OWNCODE_H
#define PPPROFILER_CORE_OWNCODE_H

#include "support/Numbers.h"

namespace ppprofiler::rt {

/// Their files are the first and the last that are linked into the runtime.
void firstOwnCode();
void lastOwnCode();

inline bool isOwnCode(uintptr_t Address) {
  return Address >= reinterpret_cast<uintptr_t>(firstOwnCode) &&
         Address < reinterpret_cast<uintptr_t>(lastOwnCode);
}

} // namespace ppprofiler::rt

#endif
