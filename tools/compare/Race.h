// Times two commands against each other. A machine's speed drifts by more than
// most changes are worth, so both run in each round, and only their ratio
// counts.

#ifndef PPPROFILER_TOOLS_COMPARE_RACE_H
#define PPPROFILER_TOOLS_COMPARE_RACE_H

#include "compare/Statistics.h"

namespace ppprofiler {

struct RaceOptions {
  /// Each is one line for the shell.
  BaseAndNew<std::string> Commands;
  uint64_t MaxNs = 0;
  /// Both run at once on one core, and not in turn.
  bool IsTogether = false;
  /// Time or Cpu.
  Metric Measure = Metric::Time;
  /// An empty one, for the commands' profiles and messages.
  std::string Directory;
};

enum class RaceVerdict { Faster, Same, Slower };

struct RaceResult {
  /// In nanoseconds.
  std::vector<Change> Rounds;
  Ratio Found;
  /// The directories of the rounds whose profiles were kept. None if the
  /// command wrote no profile.
  BaseAndNew<std::vector<std::string>> Profiles;

  /// Whether more rounds would add little.
  bool isTight() const;
  /// Of the new command.
  RaceVerdict verdict() const;
  Change medianNs() const;
};

/// Goes on until the result is tight or the time is up, but for two rounds at
/// least. A command that fails is an error.
llvm::Expected<RaceResult> race(const RaceOptions &Options);

} // namespace ppprofiler

#endif
