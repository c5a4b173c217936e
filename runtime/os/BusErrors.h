// Surviving a mapped file that has shrunk, or has no room on its disk.

#ifndef PPPROFILER_OS_BUSERRORS_H
#define PPPROFILER_OS_BUSERRORS_H

#include <stddef.h>
#include <stdint.h>

namespace ppprofiler::rt::os {

/// Recover is asked about each access to a page that its file lacks, on any
/// thread and with signals held. If it returns true, the access is made again;
/// otherwise the fault is the program's.
void catchBusErrors(bool (*Recover)(uintptr_t Address));

/// An address below 4 GB of a word that may be written; zero if there is none.
uintptr_t mapLowWord();

/// Replaces a mapping with private memory, in one step as other threads see it.
/// In its first Filled bytes, every second word is Word, starting with the
/// first. All else is zero.
bool replaceWithPattern(void *Start, size_t Size, size_t Filled, uint64_t Word);

} // namespace ppprofiler::rt::os

#endif
