// Adds recordings up into a Profile.

#ifndef PPPROFILER_TOOLS_ESTIMATE_PROFILEREADER_H
#define PPPROFILER_TOOLS_ESTIMATE_PROFILEREADER_H

#include "format/FunctionCatalog.h"
#include "format/SiteCatalog.h"

namespace ppprofiler {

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
};

class ProfileReader {
public:
  explicit ProfileReader(Reading How = {}) : How(How) {}

  /// Keeps nothing of the recording. Returns the labels of the functions of
  /// each of its processes.
  std::vector<FunctionLabels> add(const Recording &File);
  /// Reads many files on all cores, with the result of reading them in order.
  /// No pool spans two calls.
  llvm::Error addFiles(llvm::ArrayRef<std::string> Paths);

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
  void append(Profile Part);
  FunctionLabels addProcess(const Recording &File,
                            const ProcessRecords &Records,
                            uint64_t TraceSinceNs = 0);
  void addInterval(const Recording &Later, const ProcessRecords &Now,
                   const Recording &Earlier, const ProcessRecords &Then);

  Reading How;
  Profile Result;
  FunctionCatalog Catalog;
  SiteCatalog Sites;
};

llvm::Expected<Profile> readProfile(llvm::ArrayRef<std::string> Paths,
                                    Reading How);

} // namespace ppprofiler

#endif
