// The part of a call tree that is worth its lines.

#ifndef PPPROFILER_TOOLS_ANALYSIS_OUTLINE_H
#define PPPROFILER_TOOLS_ANALYSIS_OUTLINE_H

#include "model/CallTree.h"

namespace ppprofiler {

struct OutlineLine {
  /// The line stands for the calls from First down to Last, which has nearly
  /// all of First's total.
  NodeId First;
  NodeId Last;
  uint32_t Depth = 0;
  bool IsLastSibling = true;
};

/// The costliest paths in so many lines, depth first. Totals are the tree's.
std::vector<OutlineLine> hotPaths(const CallTree &Tree,
                                  llvm::ArrayRef<uint64_t> Totals,
                                  size_t MostLines, uint64_t Least);

/// A line for each node that IsShown, in the order of Children.
std::vector<OutlineLine> outline(const ChildIndex &Children,
                                 llvm::function_ref<bool(NodeId)> IsShown);

} // namespace ppprofiler

#endif
