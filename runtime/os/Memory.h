// Pages straight from the system. Addresses and sizes are whole pages.

#ifndef PPPROFILER_OS_MEMORY_H
#define PPPROFILER_OS_MEMORY_H

#include <stddef.h>

namespace ppprofiler::rt::os {

size_t pageSize();

/// Zeroed. Null on failure, and in a sandbox.
void *mapPages(size_t Size);
void unmapPages(void *Start, size_t Size);

/// Lets these pages be read and written, or neither.
void setAccessible(void *Start, size_t Size, bool IsAccessible);

/// Puts private zeroed pages in the place of whatever is mapped there.
void replacePages(void *Start, size_t Size);

/// Moves a part of one mapping, in the place of whatever is mapped at To.
bool movePages(void *Start, size_t Size, void *To);

/// Leaves these pages out of a forked child.
void dropOnFork(void *Start, size_t Size);

/// Has Handler called in the child of a fork that libc makes. It uses libc.
void setForkHandler(void (*Handler)());

/// Has these pages zeroed in a forked child, however it was forked.
bool wipeOnFork(void *Start, size_t Size);

/// Zeroes them now, in a child of which neither the system nor libc has told.
void noticeFork();

} // namespace ppprofiler::rt::os

#endif
