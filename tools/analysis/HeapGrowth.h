// The paths that keep growing on the heap, and the heap's size over time.

#ifndef PPPROFILER_TOOLS_ANALYSIS_HEAPGROWTH_H
#define PPPROFILER_TOOLS_ANALYSIS_HEAPGROWTH_H

#include "analysis/SiteTotals.h"

namespace ppprofiler {

/// A path keeps growing if the least that it held in the first, the second and
/// the last third of the looks rose each time. So neither a cache that has
/// filled up nor the blocks of passing requests count.
struct HeapGrowth {
  struct Owner {
    /// In Paths.
    NodeId Node;
    SourceLine At;
    /// At the first and the last look.
    uint64_t FirstBytes = 0;
    uint64_t LastBytes = 0;
  };

  /// The longest time from a process's first look to its last; 0 if no process
  /// has had enough of them.
  uint64_t WatchedNs = 0;
  CallTree Paths;
  /// The greatest gain first.
  std::vector<Owner> Growing;
};

/// Needs the threads' History.
HeapGrowth findHeapGrowth(const View &Shown);

/// Moments since the start of the run, in their order, and what all processes
/// held from then on.
std::vector<std::pair<uint64_t, uint64_t>> heapSizes(const Profile &Source);

} // namespace ppprofiler

#endif
