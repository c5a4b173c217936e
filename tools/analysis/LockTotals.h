// Waits for locks, added up by the path that waited, and by lock.

#ifndef PPPROFILER_TOOLS_ANALYSIS_LOCKTOTALS_H
#define PPPROFILER_TOOLS_ANALYSIS_LOCKTOTALS_H

#include "analysis/SiteTotals.h"

namespace ppprofiler {

/// A function that has a row, and its line.
struct CallingLine {
  Label Caller = NoLabel;
  SourceLine At;

  bool operator<(const CallingLine &Other) const {
    return std::tie(Caller, At) < std::tie(Other.Caller, Other.At);
  }
};

/// The end of a call path, the outermost first; empty if none is known. Many
/// functions may call the one that locks, as they do a project's wrapper of its
/// mutexes. The path then begins with the function that tells them apart.
using CallingPath = std::vector<CallingLine>;

struct WaitTotals {
  uint64_t Waits = 0;
  uint64_t Ns = 0;
  uint64_t LongestNs = 0;
  uint64_t LongestHoldNs = 0;
};

/// Some waits, and who is to blame for them.
struct BlamedWaits {
  WaitTotals All;
  /// The greatest part first.
  std::vector<std::pair<CallingPath, WaitTotals>> Holders;
};

struct WaiterTotals : BlamedWaits {
  CallingPath Waiter;
  format::WaitKind Kind;
};

struct LockTotals : BlamedWaits {
  std::string Name;
};

/// Refers to the view's profile.
struct UnendedWait {
  const LockWait *Wait;
  OpenWait State;
  const Thread *Waiting;
  std::string LockName;
  CallingPath Waiter;
  /// Where the holder is asleep, if it is.
  CallingPath Holder;
};

/// Of the view's threads. In each list, the longest come first.
struct LockSummary {
  std::vector<WaiterTotals> Waiters;
  /// Only those that are held, and that the profile tells apart.
  std::vector<LockTotals> Locks;
  std::vector<UnendedWait> Unended;
};

LockSummary summarizeLocks(const View &Shown);

/// The same for some ended waits of one process, such as those of one request.
std::vector<WaiterTotals> totalsByWaiter(const View &Shown,
                                         llvm::ArrayRef<LockWait> Waits);

/// "mutex", "read lock", "condition" and so on.
llvm::StringRef kindName(format::WaitKind Kind);

} // namespace ppprofiler

#endif
