// Lets a loop of any length keep its counts in narrow integers. The widest
// value that a loop sums limits how many iterations fit a vector, so a 64-bit
// count would cost a loop over bytes most of its speed.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_CHUNKS_H
#define PPPROFILER_EXTENSION_ANALYSIS_CHUNKS_H

#include "llvm/IR/Instructions.h"

namespace ppprofiler {

struct NarrowCount {
  /// In the loop's header. It starts at zero, and an iteration adds one at
  /// most.
  llvm::PHINode *Counter = nullptr;
  /// After the loop, the counter's last value as 64 bits.
  llvm::Instruction *Total = nullptr;
};

/// A loop that is left only at its latch.
struct LongLoop {
  llvm::BasicBlock *Header = nullptr;
  llvm::BasicBlock *Latch = nullptr;
  /// How often the header runs, computed before the loop.
  llvm::Value *Trips = nullptr;
  /// All have one type.
  llvm::SmallVector<NarrowCount, 2> Counts;
};

/// Puts a new loop around it, each round of which runs too few iterations for a
/// counter to overflow, and adds them to the totals. No analysis stays valid.
void runInChunks(const LongLoop &Long);

} // namespace ppprofiler

#endif
