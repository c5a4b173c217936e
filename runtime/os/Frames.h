// What an unwinder must learn from the system, since no table tells it. Signals
// must be held.

#ifndef PPPROFILER_OS_FRAMES_H
#define PPPROFILER_OS_FRAMES_H

#include "arch/Registers.h"

namespace ppprofiler::rt::os {

/// Whether a signal handler has returned here, to code whose tables are missing
/// or incomplete. If so, it gives the registers that the signal interrupted.
bool readSignalFrame(uintptr_t ProgramCounter, uintptr_t StackPointer,
                     arch::Registers &Interrupted);

/// A DWARF register that is the same in all frames of the calling thread, such
/// as the length of its vectors. False for any other.
bool readThreadRegister(uint64_t Number, uintptr_t &Value);

} // namespace ppprofiler::rt::os

#endif
