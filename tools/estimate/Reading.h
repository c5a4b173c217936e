// What a command asks of the reader.

#ifndef PPPROFILER_ESTIMATE_READING_H
#define PPPROFILER_ESTIMATE_READING_H

#include "model/History.h"

namespace ppprofiler {

/// A part of a run, as the user names it. A run lasts from the start of its
/// first process to the end of its last.
struct SpanChoice {
  /// Since the run's start or, if negative, before its end.
  std::optional<int64_t> FromNs;
  std::optional<int64_t> ToNs;

  bool isGiven() const { return FromNs || ToNs; }

  /// Since the start of a run of RunNs. It may reach beyond the end.
  TimeSpan within(uint64_t RunNs) const {
    auto Moment = [&](int64_t Ns) -> uint64_t {
      return Ns < 0 ? lessOrZero(RunNs, -Ns) : Ns;
    };
    return {Moment(FromNs.value_or(0)), ToNs ? Moment(*ToNs) : ~uint64_t{0}};
  }
};

/// How much a Profile keeps of the threads' calls.
enum class Detail {
  EachThread,
  /// Lets like threads share a tree where there are many processes.
  Pooled,
  /// Leaves the trees empty, for a command that replays events itself.
  NoPaths,
};

struct Reading {
  Detail Kept = Detail::EachThread;
  /// Puts work that was handed to a thread below the path that handed it over.
  bool Stitches = false;
  /// Fills Module::Samples.
  bool KeepsAddresses = false;
  /// Adds the sites of SiteKind::Line.
  bool KeepsLines = false;
  /// Fills Process::Code.
  bool KeepsCode = false;
  /// Fills Thread::History. A thread that is pooled or stitched has none.
  bool KeepsHistory = false;
  SpanChoice Span = {};
  /// Fills Process::Facts and Thread::Parts.
  bool ForComparing = false;
};

} // namespace ppprofiler

#endif
