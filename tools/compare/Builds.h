// What differs between the builds of two sides, apart from their source.

#ifndef PPPROFILER_TOOLS_COMPARE_BUILDS_H
#define PPPROFILER_TOOLS_COMPARE_BUILDS_H

#include "compare/Runs.h"

namespace ppprofiler {

struct BuildChange {
  /// The new side's names of the modules that differ in this way.
  std::vector<std::string> Modules;
  /// Otherwise it is of the compiler and its flags.
  bool IsBuildId = false;
  /// Those that only one side has.
  BaseAndNew<std::vector<std::string>> Words;
};

/// A side that recorded no such facts differs in nothing.
std::vector<BuildChange> compareBuilds(const Runs &Compared);

} // namespace ppprofiler

#endif
