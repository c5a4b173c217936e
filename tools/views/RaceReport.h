// How two commands compare, and in which functions.

#ifndef PPPROFILER_TOOLS_VIEWS_RACEREPORT_H
#define PPPROFILER_TOOLS_VIEWS_RACEREPORT_H

#include "compare/Builds.h"
#include "compare/Race.h"
#include "views/Screen.h"

namespace ppprofiler {

struct RaceReport {
  /// A function's self time, as the mean for one run.
  struct FunctionTime {
    std::string Name;
    Function Source;
    Change Ns;
  };

  RaceOptions Options;
  RaceResult Result;
  /// Those whose time changed beyond its noise, the greatest change first.
  std::vector<FunctionTime> Functions = {};
  std::vector<BuildChange> Builds = {};
  std::vector<std::string> Warnings = {};

  /// Fills in the last three. Shown is a view of Compared.Both.
  void addProfiles(const Runs &Compared, const View &Shown);
};

llvm::StringRef verdictName(RaceVerdict Answer);
void printRace(Screen &Out, const RaceReport &Report, size_t MostRows);

} // namespace ppprofiler

#endif
