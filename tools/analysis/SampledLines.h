// The time that samples saw on each line of source. A profile has only their
// addresses, so this needs the very binaries that ran, with line tables.

#ifndef PPPROFILER_TOOLS_ANALYSIS_SAMPLEDLINES_H
#define PPPROFILER_TOOLS_ANALYSIS_SAMPLEDLINES_H

#include "analysis/SiteTotals.h"

#include <map>

namespace ppprofiler {

struct SampledLines {
  /// By row, and by line in the file of that row's function. Code that is
  /// folded into a row is on the line of its call.
  std::map<std::pair<Label, uint32_t>, uint64_t> Ns;
  /// Why some binary with samples gave no lines; empty if all did.
  std::string Obstacle;
};

SampledLines findSampledLines(const View &Shown);

} // namespace ppprofiler

#endif
