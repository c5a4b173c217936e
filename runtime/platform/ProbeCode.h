// Recognises a probe by its machine code, so that its time is nobody's.

#ifndef PPPROFILER_PLATFORM_PROBECODE_H
#define PPPROFILER_PLATFORM_PROBECODE_H

#include <stdint.h>

namespace ppprofiler::rt {

/// Whether the instruction that ran just before Address is a probe's. A probe's
/// first few do not count: what stalls there is the call itself.
bool followsProbeInstruction(uintptr_t Address);

} // namespace ppprofiler::rt

#endif
