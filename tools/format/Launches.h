// Which processes were one run: those that started each other, and those that a
// launcher started together. Only the head of each file is read.

#ifndef PPPROFILER_TOOLS_FORMAT_LAUNCHES_H
#define PPPROFILER_TOOLS_FORMAT_LAUNCHES_H

#include "format/Recording.h"
#include "model/Profile.h"

namespace ppprofiler {

struct ProfileFile {
  std::string Path;
  uint64_t ModifiedUnixNs;
  Recording::Peek Head;

  const format::ProcessRecord *operator->() const { return &Head.Process; }
  StartTime start() const { return StartTime(Head.Process); }
  /// For how long the process is known to have run; all ones while it does.
  uint64_t lifeNs() const;
};

/// A run's files are ordered by start, and runs by the start of their last.
/// Snapshots and merged files that repeat a process are left out.
std::vector<std::vector<ProfileFile>>
groupIntoRuns(std::vector<ProfileFile> Files);

} // namespace ppprofiler

#endif
