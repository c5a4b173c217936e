// Cuts a running process's profile into intervals, each an ordinary profile.
//
// Records never move and counters only grow, so an interval is a copy of the
// file in which each counter is less by what earlier intervals have had of it.
// Nothing is estimated before that subtraction, so no figure can turn negative,
// and the counts of all intervals add up to the whole run's. A record that has
// not changed is left out, unless another one names it.

#ifndef PPPROFILER_FORMAT_CUTS_H
#define PPPROFILER_FORMAT_CUTS_H

#include "format/Recording.h"

namespace ppprofiler {

/// What the intervals so far hold of one process. The default is none.
struct Baseline {
  /// Where the last one ended, on the recording clock and by the calendar.
  uint64_t EndNs = 0;
  uint64_t EndUnixNs = 0;
  /// As long as the file was. Each counter's sum so far lies where the counter
  /// does in the file, and all else is 0.
  std::vector<uint64_t> Words;

  std::string encode() const;
  /// None if it is damaged, or has words beyond FileBytes.
  static std::optional<Baseline> decode(llvm::StringRef Bytes,
                                        uint64_t FileBytes);
};

enum class CutFor : uint8_t {
  /// A path's live bytes are those at the interval's end.
  Storing,
  /// They are what it has gained. Every function is kept, so that an option can
  /// name one that did not run.
  Viewing
};

/// Gives the file of what the process has done since Before, and adds that to
/// Before. File is one that a process with a history has written itself.
std::string cutInterval(const Recording &File, Baseline &Before,
                        uint64_t NowUnixNs, CutFor Purpose = CutFor::Storing);

} // namespace ppprofiler

#endif
