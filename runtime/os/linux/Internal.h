// What the files of this folder share.

#ifndef PPPROFILER_OS_LINUX_INTERNAL_H
#define PPPROFILER_OS_LINUX_INTERNAL_H

#include "support/Bytes.h"

namespace ppprofiler::rt::os {

/// Missing before glibc 2.32.
extern "C" __attribute__((weak, visibility("default"))) char
    LibcHasOneThread asm("__libc_single_threaded");

/// getauxval, with errno kept, and past any mock of it.
uintptr_t auxiliaryValue(unsigned Type);

/// Whether a signal that interrupts there was kept back by a SignalsHeld.
bool isReleasingSignals(uintptr_t ProgramCounter);

/// The most that the kernel puts on a stack for one signal.
size_t signalFrameSize();

/// Until this is called, each read of a clock is a system call.
void findVdsoClock();

/// The start of a small file of /proc or /sys, in Buffer; empty on failure.
Bytes readKernelFile(const char *Path, char *Buffer, size_t Capacity);

} // namespace ppprofiler::rt::os

#endif
