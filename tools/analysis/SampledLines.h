// Time by line for a profile of format 2. That has only the addresses of its
// samples, so this needs the very binaries that ran, with line tables. Later
// formats have spots in their place.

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
