// Adds recordings up into a Profile.

#ifndef PPPROFILER_TOOLS_READ_PROFILEREADER_H
#define PPPROFILER_TOOLS_READ_PROFILEREADER_H

#include "model/Profile.h"
#include "read/Trace.h"
#include "llvm/ADT/StringMap.h"

namespace ppprofiler {

class ProfileReader {
public:
  /// Keeps nothing of the recording. Returns the labels of the functions of
  /// each of its processes.
  std::vector<FunctionLabels> add(const Recording &File);
  llvm::Error addFiles(llvm::ArrayRef<std::string> Paths);

  /// Adds what the processes of Later did since their snapshots in Earlier.
  /// Returns whether any had one.
  bool addIntervals(llvm::ArrayRef<Recording> Earlier,
                    llvm::ArrayRef<Recording> Later);

  size_t processes() const { return Result.Processes.size(); }
  /// The profile, without the warnings about its processes.
  Profile take() { return std::move(Result); }
  /// The profile, with warnings about all that it lacks.
  Profile finish();

private:
  Label labelOf(const format::FunctionRecord &Record);
  FunctionLabels addProcess(const Recording &File,
                            const ProcessRecords &Records,
                            uint64_t TraceSinceNs = 0);
  FunctionLabels addFunctions(const ProcessRecords &Records, Process &Owner);

  void addInterval(const Recording &Later, const ProcessRecords &Now,
                   const Recording &Earlier, const ProcessRecords &Then);

  Profile Result;
  llvm::StringMap<Label> Identities;
};

llvm::Expected<Profile> readProfile(llvm::ArrayRef<std::string> Paths);

/// A profile whose files stay open, for the views that need single events.
class Timeline {
public:
  static Timeline of(std::vector<Recording> Files);

  struct TracedProcess {
    Trace Events;
    /// Indices into Profile::Processes and Profile::Threads.
    size_t Owner;
    size_t FirstThread;
  };

  /// Added to a time of the process, modulo 2^64, gives the time since the
  /// first process started.
  uint64_t shiftNs(const TracedProcess &Traced) const;

  Profile Totals;
  /// Only the processes that ran in trace mode.
  std::vector<TracedProcess> Traces;

private:
  std::vector<Recording> Files;
  std::vector<std::vector<FunctionLabels>> Labels;
};

} // namespace ppprofiler

#endif
