// Finds the last of each process's intervals among the files that are read
// together. Counts add up over intervals, but a state does not.

#ifndef PPPROFILER_ESTIMATE_LASTINTERVALS_H
#define PPPROFILER_ESTIMATE_LASTINTERVALS_H

#include "format/Recording.h"
#include <map>
#include <mutex>
#include <set>

namespace ppprofiler {

class LastIntervals {
public:
  explicit LastIntervals(std::vector<std::string> Paths)
      : Paths(std::move(Paths)) {}

  /// The record of the last interval of the same process as Own, which is an
  /// interval in File. Several threads may ask at once.
  format::ProcessRecord lastOf(const Recording &File,
                               const format::ProcessRecord &Own);

private:
  void note(const format::ProcessRecord &Record);

  /// The files that have not been looked at. Most profiles have no intervals,
  /// and never need to.
  std::vector<std::string> Paths;
  /// Those of several processes that have been.
  std::set<std::string> Merged;
  std::mutex Lock;
  /// By pid and the start of the whole recording.
  std::map<std::pair<uint32_t, uint64_t>, format::ProcessRecord> Last;
};

} // namespace ppprofiler

#endif
