// Recognises a probe by its machine code, so that its time is nobody's.

#ifndef PPPROFILER_ARCH_PROBECODE_H
#define PPPROFILER_ARCH_PROBECODE_H

#include <stdint.h>

namespace ppprofiler::rt::arch {

/// Whether the instruction that ran just before Address is a probe's. A probe's
/// first few do not count: what stalls there is the call itself.
bool followsProbeInstruction(uintptr_t Address);

} // namespace ppprofiler::rt::arch

#endif
