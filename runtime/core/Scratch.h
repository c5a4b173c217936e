// Blocks for calls that are not recorded: in mode off, while recording is
// stopped, and when there is no room. A probe cannot do without a block, so it
// gets one that any function fits, and whose slots lead back to it. Nobody
// reads the counts, and so threads may share one.
//
// Using them takes no lock and no system call, as mode off promises to
// sandboxes.

#ifndef PPPROFILER_CORE_SCRATCH_H
#define PPPROFILER_CORE_SCRATCH_H

#include "abi/ProbeAbi.h"
#include "support/Numbers.h"

namespace ppprofiler::rt {

struct ScratchPool;

struct alignas(CacheLine) ScratchBlock {
  abi::Slot *Position;
  abi::BlockHeader *Header;
  ScratchPool *Home;
  /// No slot from this one on has ever led back.
  uint32_t SlotsUsed;

  bool holds(const abi::Slot &Any) const;

  /// Has probes pass the slot from now on, unless Epoch has changed from Seen.
  void leadBack(abi::Slot &Own, const uint32_t &Epoch, uint32_t Seen);
};

/// All zero bytes is none.
struct ScratchBlocks {
  ScratchPool *Newest;
  uint32_t Turn;
  /// Changes before slots are watched again.
  uint32_t Epoch;
};

/// Makes sure that every function of Served fits; false if there is no memory.
/// Its callers exclude each other.
bool reserveScratchBlocks(ScratchBlocks &All, const abi::Unit &Served);

/// The calling thread's. Some unit must have been served.
ScratchBlock &scratchBlock(ScratchBlocks &All);

/// Makes all probes in scratch blocks call out again.
void watchScratchBlocks(ScratchBlocks &All);

} // namespace ppprofiler::rt

#endif
