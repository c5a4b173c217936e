#include "Arena.h"

#include "os/Memory.h"

namespace ppprofiler::rt {

static constexpr size_t LeastMapping = size_t{128} << 10;
static constexpr size_t GreatestStep = 8 * Megabyte;

bool Arena::reserve(size_t Size) {
  if (Next + Size <= End)
    return true;
  size_t Step = min(max(Mapped, LeastMapping), GreatestStep);
  size_t Length = alignUp(max(Size, Step), os::pageSize());
  void *Start = os::mapPages(Length);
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
