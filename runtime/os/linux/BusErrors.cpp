// The alternative to these calls is death, so they are made even in a sandbox.

#include "os/BusErrors.h"

#include "SignalActions.h"
#include "Syscall.h"
#include "os/Memory.h"

#include <sys/mman.h>

namespace ppprofiler::rt::os {

static bool (*RecoverFrom)(uintptr_t);

void catchBusErrors(bool (*Recover)(uintptr_t Address)) {
  RecoverFrom = Recover;
  guardSignal(SIGBUS, [](const siginfo_t &Info) {
    SignalsHeld Held;
    return Info.si_code == BUS_ADRERR && RecoverFrom(addressOf(Info.si_addr));
  });
}

static Result mapZeros(uintptr_t At, size_t Size, int Flags = 0) {
  return sys(SYS_mmap, At, Size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | Flags, -1, 0);
}

uintptr_t mapLowWord() {
  constexpr uintptr_t Step = 64 * Megabyte;
  // Downwards, as the heap of a program at a fixed address grows from below.
  for (uintptr_t Hint = UINT32_MAX / Step * Step; Hint; Hint -= Step) {
    Result Page = mapZeros(Hint, pageSize());
    if (Page > 0 && Page <= UINT32_MAX)
      return Page;
    if (Page > 0)
      sys(SYS_munmap, Page, pageSize());
  }
  return 0;
}

bool replaceWithPattern(void *Start, size_t Size, size_t Filled,
                        uint64_t Word) {
  if (Result Aside = Filled ? mapZeros(0, Filled) : -EINVAL; Aside > 0) {
    for (size_t I = 0; I < Filled / sizeof(Word); I += 2)
      pointerAt<uint64_t>(Aside)[I] = Word;
    if (sys(SYS_mremap, Aside, Filled, Filled, MREMAP_MAYMOVE | MREMAP_FIXED,
            Start) > 0)
      return Size == Filled ||
             mapZeros(addressOf(Start) + Filled, Size - Filled, MAP_FIXED) > 0;
  }
  return mapZeros(addressOf(Start), Size, MAP_FIXED) > 0;
}

} // namespace ppprofiler::rt::os
