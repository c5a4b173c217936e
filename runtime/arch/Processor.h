// What the runtime needs of the processor. Each folder beside this file defines
// all of it, with no call into the system, and also KeepsLoadsInOrder: whether
// a plain load acquires.

#ifndef PPPROFILER_ARCH_PROCESSOR_H
#define PPPROFILER_ARCH_PROCESSOR_H

#include <stdint.h>

namespace ppprofiler::rt::arch {

// A signal handler of the same thread cannot come between the read and the
// write of these three. They need not be atomic for other threads.

inline void increment(uint64_t &Counter);
/// Advances Cursor by one, and returns where it was.
inline uint64_t *takeSlot(uint64_t *&Cursor);
inline bool replaceIfEqual(uint64_t *&Cursor, uint64_t *Expected,
                           uint64_t *Next);

inline uint64_t readCycleCounter();

/// For each turn of a loop that waits for another thread.
inline void spinPause();

/// Numerator * 2^32 / Denominator, which must fit in 64 bits.
inline uint64_t fixedPointRatio(uint64_t Numerator, uint64_t Denominator);

inline uintptr_t threadPointer();

/// Valgrind's own way to ask. It does nothing on a real processor.
inline bool isUnderValgrind();

/// Whether a debugger stops the thread after each instruction, if the processor
/// tells.
inline bool isSingleStepped();

/// A saved return address may carry a signature in its top bits.
inline uintptr_t withoutSignature(uintptr_t ReturnAddress);

/// Whether the code there starts as any function of the runtime does that is
/// called through a pointer.
inline bool isLandingPad(uintptr_t Address);

/// Spans a call into libc, which may use registers that the runtime does not.
class VectorRegistersKept;

} // namespace ppprofiler::rt::arch

#if defined(__x86_64__)
#include "x86_64/Processor.h"
#elif defined(__aarch64__)
#include "aarch64/Processor.h"
#endif

#endif
