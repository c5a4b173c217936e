// The compiler numbers lambdas and the like in the order of the source, and the
// macros of test frameworks number their functions. One more at the top gives
// all the others a new name, so such a name says nothing across two builds.

#ifndef PPPROFILER_TOOLS_COMPARE_NUMBERED_H
#define PPPROFILER_TOOLS_COMPARE_NUMBERED_H

#include "compare/Runs.h"

namespace ppprofiler {

/// Its name without those numbers; none if it has no such number.
std::optional<std::string> unnumberedName(const Function &Subject);

/// Gives each numbered function of the base the identity of the new side's that
/// behaves like it, or else one that the new side does not have.
void renumber(BaseAndNew<Profile> &Sides, const BaseAndNew<size_t> &RunCount);

} // namespace ppprofiler

#endif
