#include "Arena.h"

#include "Process.h"
#include "platform/Syscall.h"

#include <sys/mman.h>

namespace ppprofiler::rt {

static constexpr size_t CacheLine = 64;
static constexpr size_t LeastMapping = size_t{128} << 10;
static constexpr size_t GreatestStep = 8 * Megabyte;

/// The mappings that the kernel would not promise to wipe.
static struct {
  void *Start;
  size_t Size;
} ToWipe[4096];
static size_t ToWipeCount;

void *mapPages(size_t Size) {
  if (TheProcess.Sandboxed)
    return nullptr;
  long Address = sys(SYS_mmap, 0, Size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return Address < 0 ? nullptr : pointerAt<void>(Address);
}

bool wipeOnFork(void *Start, size_t Size) {
  if (sys(SYS_madvise, Start, Size, MADV_WIPEONFORK) == 0)
    return true;
  if (ToWipeCount == sizeof(ToWipe) / sizeof(*ToWipe))
    return false;
  ToWipe[ToWipeCount++] = {Start, Size};
  return true;
}

bool mustWipeAfterFork() { return ToWipeCount > 0; }

void wipeAfterFork() {
  for (size_t I = 0; I < ToWipeCount; ++I)
    sys(SYS_madvise, ToWipe[I].Start, ToWipe[I].Size, MADV_DONTNEED);
}

bool Arena::reserve(size_t Size) {
  if (Next + Size <= End)
    return true;
  size_t Step = lesser(greater(Mapped, LeastMapping), GreatestStep);
  size_t Length = alignUp(greater(Size, Step), PageSize);
  void *Start = mapPages(Length);
  if (!Start)
    return false;
  // In this order, a child that is forked meanwhile finds the arena usable.
  End = 0;
  __atomic_store_n(&Next, addressOf(Start), __ATOMIC_RELEASE);
  __atomic_store_n(&End, Next + Length, __ATOMIC_RELEASE);
  Mapped += Length;
  return true;
}

void *Arena::allocate(size_t Size) {
  Next = alignUp(Next, Size % CacheLine == 0 ? CacheLine : 16);
  if (!reserve(Size))
    return nullptr;
  Next += Size;
  return pointerAt<void>(Next - Size);
}

Bytes Arena::copy(Bytes Original) {
  char *Copy = make<char>(Original.Size + 1);
  if (!Copy)
    return "";
  copyBytes(Copy, Original.Data, Original.Size);
  return {Copy, Original.Size};
}

} // namespace ppprofiler::rt
