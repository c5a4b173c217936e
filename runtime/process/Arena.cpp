#include "Arena.h"

#include "Process.h"
#include "platform/Syscall.h"

#include <sys/mman.h>

namespace ppprofiler::rt {

static constexpr size_t CacheLine = 64;
static constexpr size_t LeastMapping = size_t{128} << 10;
static constexpr size_t GreatestStep = 8 * Megabyte;

/// The mappings that the kernel would not promise to wipe. They grow
/// geometrically, so there are few.
static struct {
  void *Start;
  size_t Size;
} ToWipe[256];
static size_t ToWipeCount;

void *mapPages(size_t Size, OnFork Fate) {
  if (TheProcess.Sandboxed)
    return nullptr;
  long Address = sys(SYS_mmap, 0, Size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Address < 0)
    return nullptr;
  void *Start = pointerAt<void>(Address);
  if (Fate == OnFork::Wipe &&
      sys(SYS_madvise, Start, Size, MADV_WIPEONFORK) != 0) {
    if (ToWipeCount == sizeof(ToWipe) / sizeof(*ToWipe)) {
      sys(SYS_munmap, Start, Size);
      return nullptr;
    }
    ToWipe[ToWipeCount++] = {Start, Size};
  }
  return Start;
}

bool mustWipeAfterFork() { return ToWipeCount > 0; }

void wipeAfterFork() {
  for (size_t I = 0; I < ToWipeCount; ++I)
    zeroBytes(ToWipe[I].Start, ToWipe[I].Size);
}

bool Arena::reserve(size_t Size, OnFork Fate) {
  if (Next + Size <= End)
    return true;
  size_t Step = lesser(greater(Mapped, LeastMapping), GreatestStep);
  size_t Length = alignUp(greater(Size, Step), PageSize);
  void *Start = mapPages(Length, Fate);
  if (!Start)
    return false;
  // In this order, a child that is forked meanwhile finds the arena usable.
  End = 0;
  __atomic_store_n(&Next, addressOf(Start), __ATOMIC_RELEASE);
  __atomic_store_n(&End, Next + Length, __ATOMIC_RELEASE);
  Mapped += Length;
  return true;
}

void *Arena::allocate(size_t Size, OnFork Fate) {
  Next = alignUp(Next, Size % CacheLine == 0 ? CacheLine : 16);
  if (!reserve(Size, Fate))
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
