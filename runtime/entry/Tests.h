// Gives each test and each benchmark's loop a region of its name, as
// abi/Tests.h describes, and counts the items of regions.

#ifndef PPPROFILER_ENTRY_TESTS_H
#define PPPROFILER_ENTRY_TESTS_H

#include "abi/Tests.h"
#include "core/Thread.h"

namespace ppprofiler::rt {

void registerTest(Process &P, const abi::TestEvent &Event);

/// Gives the function's new block, or null if it keeps its own.
abi::BlockHeader *followTest(Thread &Self, Frame Where,
                             const abi::TestEvent &Event);

/// For the innermost region that the program has begun.
void addItems(Thread &Self, Frame Where, uint64_t Count);

} // namespace ppprofiler::rt

#endif
