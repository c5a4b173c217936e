// Recognises a function of the base runs in the new ones, after it was moved,
// given other parameters or renamed.

#ifndef PPPROFILER_TOOLS_COMPARE_SUCCESSORS_H
#define PPPROFILER_TOOLS_COMPARE_SUCCESSORS_H

#include "compare/Runs.h"

namespace ppprofiler {

/// For each function, the one that it became, which is mostly itself.
std::vector<Label> findSuccessors(const Runs &Compared);

} // namespace ppprofiler

#endif
