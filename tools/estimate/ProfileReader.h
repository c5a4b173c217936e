// Adds recordings up into a Profile.

#ifndef PPPROFILER_TOOLS_ESTIMATE_PROFILEREADER_H
#define PPPROFILER_TOOLS_ESTIMATE_PROFILEREADER_H

#include "estimate/LastIntervals.h"
#include "estimate/Reading.h"
#include "format/FunctionCatalog.h"
#include "format/SiteCatalog.h"

namespace ppprofiler {

class ProfileReader {
public:
  explicit ProfileReader(Reading How = {}) : How(How) {}

  /// Keeps nothing of the recording, and reads all its time. Returns the labels
  /// of the functions of each of its processes.
  std::vector<FunctionLabels> add(const Recording &File);

  /// A process that is in the profile, and the span that was read of it.
  struct Added {
    const Recording *File;
    const ProcessRecords *Records;
    FunctionLabels Labels;
    std::optional<TimeSpan> Span;
  };

  /// Reads the chosen span of one run, and leaves out the processes that did
  /// not run then. It is an error if a process no longer holds its part.
  llvm::Expected<std::vector<Added>> addRun(llvm::ArrayRef<Recording> Files);

  /// Reads many files on all cores, with the result of reading them in order.
  /// No pool spans two calls. For a span, the files are one run.
  llvm::Error addFiles(llvm::ArrayRef<std::string> Paths);

  /// Adds what another reader has taken.
  void append(Profile Part);

  /// Adds what the processes of Later did since their snapshots in Earlier.
  /// Returns whether any had one.
  bool addIntervals(llvm::ArrayRef<Recording> Earlier,
                    llvm::ArrayRef<Recording> Later);

  size_t processes() const { return Result.Processes.size(); }
  /// The profile, without the warnings about its processes.
  Profile take();
  /// The profile, with warnings about all that it lacks.
  Profile finish();

private:
  llvm::Error addInOrder(llvm::ArrayRef<std::string> Paths, bool MustPool);
  llvm::Error addInParallel(llvm::ArrayRef<std::string> Paths);
  FunctionLabels addProcess(const Recording &File,
                            const ProcessRecords &Records,
                            uint64_t TraceSinceNs = 0);
  FunctionLabels addSpan(const Recording &File, const ProcessRecords &Records,
                         TimeSpan Span);
  FunctionLabels beginProcess(const Recording &File,
                              const ProcessRecords &Records);
  void addInterval(const Recording &Later, const ProcessRecords &Now,
                   const Recording &Earlier, const ProcessRecords &Then);
  void addDifference(const Recording &Later, const ProcessRecords &Now,
                     const Recording &Earlier, const ProcessRecords &Then);

  Reading How;
  /// Of the files that are being added together; null for one that comes alone.
  std::shared_ptr<LastIntervals> Intervals;
  Profile Result;
  FunctionCatalog Catalog;
  SiteCatalog Sites;
};

llvm::Expected<Profile> readProfile(llvm::ArrayRef<std::string> Paths,
                                    Reading How);

} // namespace ppprofiler

#endif
