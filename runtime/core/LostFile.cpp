#include "LostFile.h"

#include "Warning.h"
#include "arch/Processor.h"
#include "os/BusErrors.h"
#include "os/Memory.h"
#include "os/SampleSource.h"
#include "os/Thread.h"

namespace ppprofiler::rt {

enum LossStage : uint32_t { Intact, Replacing, Replaced, Beyond };

static Process *Watched;
static uint32_t Stage;

/// A probe may be between any two of its instructions, so zeros would not do:
/// it loads the address of the thread's position from its block. In this
/// pattern, each 16 bytes are both a header whose position is a spare word, and
/// a slot that leads to itself and is watched. So the probe ends harmlessly,
/// and the next one calls the runtime.
static bool replaceMapping(const Mapping &Lost) {
  static_assert(sizeof(abi::Slot) == 16 && offsetof(abi::Slot, Callee) == 4 &&
                offsetof(abi::BlockHeader, Position) == 0);
  uint64_t Filled = Lost.HoldsBlocks ? alignUp(Lost.Used, os::pageSize()) : 0;
  return os::replaceWithPattern(Lost.Start, Lost.Size, Filled,
                                Filled ? os::mapLowWord() : 0);
}

void abandonLostFile(Process &P) {
  os::SignalsHeld Held;
  // Not the ProcessLock, whose holder may be faulting too.
  uint32_t Expected = Intact;
  if (!__atomic_compare_exchange_n(&Stage, &Expected, Replacing, false,
                                   __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) {
    if (Expected == Replacing && !os::waitOn(Stage, Replacing))
      arch::spinPause();
    return;
  }
  Recording &Now = P.recording();
  P.IsOn = false;
  Now.Failed = true;
  Now.File.disown();
  P.beginEpoch();
  os::SampleSource::stopAll();
  P.Mapped.IsShared = false;
  bool IsReplaced = replaceMapping(P.Mapped);
  __atomic_store_n(&Stage, IsReplaced ? Replaced : Beyond, __ATOMIC_RELEASE);
  warn("nothing more is recorded: ", P.OutputPath,
       " was truncated or overwritten, or its disk is full");
}

static bool recover(uintptr_t Address) {
  Process &P = *Watched;
  uintptr_t Page = alignDown(Address, os::pageSize());
  if (P.recording().File.isAside(Address) ||
      Page == alignDown(addressOf(P.Mapped.Record), os::pageSize()))
    return os::replaceWithPattern(pointerAt<void>(Page), os::pageSize(), 0, 0);
  if (Address - addressOf(P.Mapped.Start) >= P.Mapped.Size)
    return false;
  abandonLostFile(P);
  return __atomic_load_n(&Stage, __ATOMIC_ACQUIRE) != Beyond;
}

void watchForLostFile(Process &P) {
  Watched = &P;
  Stage = Intact;
  os::catchBusErrors(recover);
}

} // namespace ppprofiler::rt
