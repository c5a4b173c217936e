// Puts the call paths of two builds into one tree, so that neither a new name
// nor a new boundary between functions makes a new path. A function that only
// one side has is folded into its caller. So is a trivial one that only one
// side calls there, since an inlined copy of that has no node.

#ifndef PPPROFILER_TOOLS_COMPARE_ALIGNMENT_H
#define PPPROFILER_TOOLS_COMPARE_ALIGNMENT_H

#include "analysis/View.h"
#include "compare/Runs.h"

namespace ppprofiler {

struct Alignment {
  /// Has the paths alone.
  CallTree Tree;
  /// Where each side's nodes went. A folded one is where its parent is.
  BaseAndNew<std::vector<NodeId>> Places;
};

/// With IsFlat, each row has one node below the root, as suits runs that have
/// lost paths.
Alignment alignPaths(const BaseAndNew<CallTree> &Trees, const View &Shown,
                     bool IsFlat);

} // namespace ppprofiler

#endif
