#include "os/Memory.h"

#include "Win32.h"
#include "os/BusErrors.h"

namespace ppprofiler::rt::os {

size_t pageSize() { return 4096; }

void *mapPages(size_t Size) {
  return VirtualAlloc(nullptr, Size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

// Only a limit that is lowered has a part of a mapping given back.
void unmapPages(void *Start, size_t) { VirtualFree(Start, 0, MEM_RELEASE); }

// Windows lets nobody truncate a file that is mapped.
void catchBusErrors(bool (*)(uintptr_t)) {}
uintptr_t mapLowWord() { return 0; }
bool replaceWithPattern(void *, size_t, size_t, uint64_t) { return false; }
void setAccessible(void *, size_t, bool) {}

// The rest is for forked children, of which there are none.
void replacePages(void *, size_t) {}
bool movePages(void *, size_t, void *) { return false; }
void dropOnFork(void *, size_t) {}
void setForkHandler(void (*)()) {}
bool wipeOnFork(void *, size_t) { return true; }
void noticeFork() {}

} // namespace ppprofiler::rt::os
