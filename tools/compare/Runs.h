// Two sets of runs in one profile, with the same function under one label.

#ifndef PPPROFILER_TOOLS_COMPARE_RUNS_H
#define PPPROFILER_TOOLS_COMPARE_RUNS_H

#include "estimate/ProfileReader.h"
#include "llvm/Support/Error.h"

namespace ppprofiler {

template <typename Value> struct BaseAndNew {
  Value Base{};
  Value New{};

  Value &operator[](bool IsNew) { return IsNew ? New : Base; }
  const Value &operator[](bool IsNew) const { return IsNew ? New : Base; }
};

struct Runs {
  Profile Both;
  BaseAndNew<size_t> Count;
  /// For each process, its run. The base runs come first.
  std::vector<size_t> RunOfProcess;
  /// The functions that were matched although their names or parameters
  /// changed, as they were.
  std::vector<std::pair<Label, Function>> Renamed;

  size_t size() const { return Count.Base + Count.New; }
  bool isNew(size_t Run) const { return Run >= Count.Base; }
  size_t runOf(const Thread &Running) const {
    assert(Running.Owner < RunOfProcess.size() &&
           "the thread is of another profile");
    return RunOfProcess[Running.Owner];
  }
};

/// For each run, some trees that are labelled with the profile's functions.
using RunTrees = std::vector<std::vector<const CallTree *>>;

/// Threads are indices into Profile::Threads.
RunTrees treesOfRuns(const Runs &Compared, llvm::ArrayRef<size_t> Threads);

/// Each argument, a file or a directory, is one run.
llvm::Expected<Runs>
readRuns(const BaseAndNew<std::vector<std::string>> &Arguments,
         Reading How = {});

/// Gives one label to a function of the base runs and to what it became in the
/// new ones.
void matchFunctions(Runs &Compared);

} // namespace ppprofiler

#endif
