#include "Scratch.h"

#include "Thread.h"
#include "arch/Processor.h"
#include "os/Memory.h"

namespace ppprofiler::rt {

/// Of slots, and of counters. Few functions have more, so most programs need
/// only one pool.
static constexpr uint32_t LeastRoom = 512;
/// Threads that share a block slow each other, and a pool is address space that
/// mlockall would charge to the program.
static constexpr uint64_t MostBlocks = 64;
static constexpr uint64_t UsualPoolSize = Megabyte;

/// It is followed by the blocks' memory, and is never unmapped.
struct ScratchPool {
  ScratchPool *Older;
  uint32_t Room;
  uint32_t Count;
  ScratchBlock Blocks[MostBlocks];
};

static void pointBack(abi::Slot &Own, const abi::BlockHeader &Header) {
  Own.Callee = static_cast<abi::Relative>(addressOf(&Header) - addressOf(&Own));
}

bool ScratchBlock::holds(const abi::Slot &Any) const {
  return addressOf(&Any) - addressOf(&slotOf(*Header, 0)) <
         Home->Room * sizeof(abi::Slot);
}

void ScratchBlock::leadBack(abi::Slot &Own, const uint32_t &Epoch,
                            uint32_t Seen) {
  uint32_t Used = &Own - &slotOf(*Header, 0) + 1;
  uint32_t Before = __atomic_load_n(&SlotsUsed, __ATOMIC_RELAXED);
  while (Before < Used &&
         !__atomic_compare_exchange_n(&SlotsUsed, &Before, Used, true,
                                      __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
    ;
  pointBack(Own, *Header);
  __atomic_store_n(&Own.RefusedKeys, abi::RefusesNoKey, __ATOMIC_RELAXED);
  __atomic_store_n(&Own.Count, abi::Unwatched, __ATOMIC_SEQ_CST);
  if (__atomic_load_n(&Epoch, __ATOMIC_SEQ_CST) != Seen) {
    Own.RefusedKeys = abi::RefusesAllKeys;
    Own.Count = 0;
  }
}

// A probe that is adding to a count may put the old one back. It never writes a
// key, so no function that is too large can pass.
void watchScratchBlocks(ScratchBlocks &All) {
  __atomic_add_fetch(&All.Epoch, 1, __ATOMIC_SEQ_CST);
  for (ScratchPool *Pool = All.Newest; Pool; Pool = Pool->Older) {
    for (ScratchBlock &Each : Pool->Blocks) {
      uint32_t Used = __atomic_load_n(&Each.SlotsUsed, __ATOMIC_SEQ_CST);
      for (uint32_t I = 0; I < Used; ++I) {
        slotOf(*Each.Header, I).RefusedKeys = abi::RefusesAllKeys;
        slotOf(*Each.Header, I).Count = 0;
      }
    }
  }
}

bool reserveScratchBlocks(ScratchBlocks &All, const abi::Unit &Served) {
  uint64_t Needed = max(Served.MostSlots, Served.MostCounters);
  if (All.Newest && Needed <= All.Newest->Room)
    return true;
  uint64_t Room = LeastRoom;
  while (Room < Needed)
    Room *= 2;
  uint64_t Below = Room * sizeof(uint64_t);
  uint64_t Size = Below + CacheLine + Room * sizeof(abi::Slot);
  uint64_t Count = min(max(UsualPoolSize / Size, uint64_t{8}), MostBlocks);
  auto *Pool = static_cast<ScratchPool *>(os::mapPages(
      alignUp(sizeof(ScratchPool) + Count * Size, os::pageSize())));
  if (!Pool)
    return false;
  Pool->Older = All.Newest;
  Pool->Room = Room;
  Pool->Count = Count;
  for (uint64_t I = 0; I < Count; ++I) {
    auto *Header =
        pointerAt<abi::BlockHeader>(addressOf(Pool + 1) + I * Size + Below);
    Pool->Blocks[I] = {&slotOf(*Header, 0), Header, Pool, 0};
  }
  __atomic_store_n(&All.Newest, Pool, __ATOMIC_SEQ_CST);
  // The older blocks are too small for the functions that are to come.
  watchScratchBlocks(All);
  return true;
}

ScratchBlock &scratchBlock(ScratchBlocks &All) {
  ScratchPool *Pool = __atomic_load_n(&All.Newest, __ATOMIC_SEQ_CST);
  if (!Local.Scratch || Local.Scratch->Home != Pool) {
    ScratchBlock &Taken =
        Pool->Blocks[__atomic_fetch_add(&All.Turn, 1, __ATOMIC_RELAXED) %
                     Pool->Count];
    Taken.Header->Position = &Taken.Position;
    // A probe could see the count that another thread's leadBack wrote, and
    // then an older Callee.
    if constexpr (!arch::KeepsLoadsInOrder)
      for (uint32_t I = 0; I < Pool->Room; ++I)
        pointBack(slotOf(*Taken.Header, I), *Taken.Header);
    signalFence();
    Local.Scratch = &Taken;
  }
  return *Local.Scratch;
}

} // namespace ppprofiler::rt
