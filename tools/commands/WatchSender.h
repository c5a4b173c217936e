// Hands each interval to the command of `watch --exec`, one at a time. The
// command runs beside `watch`, so a slow one delays no interval.

#ifndef PPPROFILER_COMMANDS_WATCHSENDER_H
#define PPPROFILER_COMMANDS_WATCHSENDER_H

#include "commands/WatchDirectory.h"
#include "llvm/Support/Program.h"
#include <deque>

namespace ppprofiler {

class WatchSender {
public:
  /// Begins with the intervals that an earlier `watch` has left unsent.
  WatchSender(llvm::StringRef Command, WatchDirectory &Directory);

  void add(const std::string &Interval) { Queue.push_back({Interval}); }

  /// Notes a command that has ended, and starts the next. It never waits.
  void advance();

  size_t unsent() const { return Queue.size(); }

  /// Whether there is nothing to do but to try yet again what has failed at
  /// least so often.
  bool hasOnlyFailures(unsigned Times) const;

private:
  struct Job {
    std::string Interval;
    unsigned Failures = 0;
  };

  void finish(const std::string &Problem);

  std::string Script;
  WatchDirectory &Directory;
  /// The first is the one that runs, if any does.
  std::deque<Job> Queue;
  std::optional<llvm::sys::ProcessInfo> Running;
  uint64_t StartedNs = 0;
  unsigned FailuresInRow = 0;
  uint64_t RestUntilNs = 0;
};

} // namespace ppprofiler

#endif
