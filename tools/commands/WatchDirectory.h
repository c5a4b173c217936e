// The directory into which `watch` writes its intervals. Beside them, in
// .watch/, is what lets it be killed at any moment and started again:
//
//   KEY.state    what the intervals of one process hold so far
//   NAME.new     an interval that is written, and not yet in its place
//   NAME.unsent  marks an interval that --exec has yet to take
//   lock         keeps a second `watch` out
//
// An interval comes to exist when its process's state is replaced by one that
// names it. At a start, a NAME.new that a state names is put in its place. Any
// other is removed, and its figures go into the next interval.

#ifndef PPPROFILER_COMMANDS_WATCHDIRECTORY_H
#define PPPROFILER_COMMANDS_WATCHDIRECTORY_H

#include "format/Cuts.h"
#include <map>

namespace ppprofiler {

class WatchDirectory {
public:
  /// Makes it if need be. With MarksUnsent, new intervals are marked.
  static llvm::Expected<WatchDirectory> open(llvm::StringRef Path,
                                             bool MarksUnsent);

  /// Tells processes apart, and one process before and after a reset.
  static std::string keyOf(const format::ProcessRecord &Record);
  static bool isNameOfInterval(llvm::StringRef Path);

  /// Whether the process's last interval has been written.
  bool isFinished(const std::string &Key) const;

  /// Writes what the file's process has done since its last interval, if any
  /// time has passed or IsLast. Source is where the file is found again. Gives
  /// the interval's path, or nothing.
  llvm::Expected<std::string> addInterval(const Recording &File,
                                          llvm::StringRef Source, bool IsLast);

  /// Forgets the processes whose profiles are gone, unless IsFollowed.
  void forgetGone(llvm::function_ref<bool(const std::string &Key)> IsFollowed);

  /// Of the intervals that `watch` has written, but for the unsent ones.
  void removeOlderThan(uint64_t AgeNs);

  /// The paths of the marked intervals, the oldest of a process first.
  std::vector<std::string> unsent() const;
  void markSent(llvm::StringRef Interval);

private:
  struct State {
    std::string Source;
    std::string LastInterval;
    bool IsFinished = false;
    /// Read from the disk when it is first needed.
    std::optional<Baseline> SoFar;
  };

  std::string notePath(const llvm::Twine &Name) const;
  std::vector<std::string> notes(llvm::StringRef Suffix) const;
  /// Gives the encoded baseline.
  llvm::Expected<std::string> readState(const std::string &Key, State &Into);
  llvm::Error recover();
  llvm::Error publish(const std::string &Name);

  std::string Path;
  bool MarksUnsent = false;
  std::map<std::string, State> States;
};

} // namespace ppprofiler

#endif
