// A line on standard error that shows how far long work has come.

#ifndef PPPROFILER_TOOLS_SUPPORT_PROGRESS_H
#define PPPROFILER_TOOLS_SUPPORT_PROGRESS_H

#include "support/Platform.h"
#include "llvm/Support/raw_ostream.h"

namespace ppprofiler {

/// Shows nothing unless standard error is a terminal and the work has taken
/// long enough to wonder about. The line is wiped at the end.
class Progress {
public:
  Progress(llvm::StringRef Activity, uint64_t Steps)
      : Activity(Activity), Steps(Steps) {}
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() {
    if (Shown)
      llvm::errs() << "\r\033[K";
  }

  void advance() {
    ++Done;
    uint64_t Now = platform::monotonicNs();
    if (Now < NextNs || !llvm::errs().is_displayed())
      return;
    NextNs = Now + IntervalNs;
    Shown = true;
    llvm::errs() << "\r\033[K" << Activity << ": " << Done * 100 / Steps << '%';
  }

private:
  static constexpr uint64_t IntervalNs = 250000000;

  llvm::StringRef Activity;
  uint64_t Steps;
  uint64_t Done = 0;
  uint64_t NextNs = platform::monotonicNs() + IntervalNs;
  bool Shown = false;
};

} // namespace ppprofiler

#endif
