#include "os/Memory.h"

#include "Internal.h"
#include "Syscall.h"

#include <elf.h>
#include <pthread.h>
#include <sys/mman.h>

namespace ppprofiler::rt::os {

static constexpr int PrivateZeros = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

/// The mappings that the kernel would not promise to wipe, as before Linux 4.14
/// and in some emulators.
static struct {
  void *Start;
  size_t Size;
} ToWipe[4096];
static size_t ToWipeCount;
/// Not zero only under qemu, where even a vfork child has memory of its own.
static Result EmulatedPid;

size_t pageSize() {
  static size_t Size;
  if (!Size)
    Size = auxiliaryValue(AT_PAGESZ);
  return Size;
}

void *mapPages(size_t Size) {
  Result Address =
      trySys(SYS_mmap, 0, Size, PROT_READ | PROT_WRITE, PrivateZeros, -1, 0);
  return Address < 0 ? nullptr : pointerAt<void>(Address);
}

void unmapPages(void *Start, size_t Size) { trySys(SYS_munmap, Start, Size); }

void setAccessible(void *Start, size_t Size, bool IsAccessible) {
  trySys(SYS_mprotect, Start, Size,
         IsAccessible ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void replacePages(void *Start, size_t Size) {
  trySys(SYS_mmap, Start, Size, PROT_READ | PROT_WRITE,
         MAP_FIXED | PrivateZeros, -1, 0);
}

bool movePages(void *Start, size_t Size, void *To) {
  return trySys(SYS_mremap, Start, Size, Size, MREMAP_MAYMOVE | MREMAP_FIXED,
                To) >= 0 &&
         // A child must find all of its parent's addresses mapped.
         trySys(SYS_madvise, To, Size, MADV_DOFORK) == 0;
}

void dropOnFork(void *Start, size_t Size) {
  trySys(SYS_madvise, Start, Size, MADV_DONTFORK);
}

void setForkHandler(void (*Handler)()) {
  pthread_atfork(nullptr, nullptr, Handler);
}

static void wipeAfterFork() {
  if (EmulatedPid)
    EmulatedPid = trySys(SYS_getpid);
  for (size_t I = 0; I < ToWipeCount; ++I)
    trySys(SYS_madvise, ToWipe[I].Start, ToWipe[I].Size, MADV_DONTNEED);
}

void noticeFork() {
  if (EmulatedPid && EmulatedPid != trySys(SYS_getpid))
    wipeAfterFork();
}

/// qemu accepts any advice, even one that does not exist, and ignores it.
static bool isAdviceHeeded(void *Start) {
  static Result ForNonsense = 1;
  if (ForNonsense > 0) {
    ForNonsense = trySys(SYS_madvise, Start, pageSize(), -1);
    EmulatedPid = ForNonsense ? 0 : trySys(SYS_getpid);
  }
  return ForNonsense != 0;
}

bool wipeOnFork(void *Start, size_t Size) {
  if (isAdviceHeeded(Start) &&
      trySys(SYS_madvise, Start, Size, MADV_WIPEONFORK) == 0)
    return true;
  if (ToWipeCount == sizeof(ToWipe) / sizeof(*ToWipe))
    return false;
  // A kernel that refuses does so from the first call, which comes as the
  // program starts, when libc may be called.
  static bool IsFirst = true;
  if (IsFirst)
    pthread_atfork(nullptr, nullptr, wipeAfterFork);
  IsFirst = false;
  ToWipe[ToWipeCount++] = {Start, Size};
  return true;
}

} // namespace ppprofiler::rt::os
