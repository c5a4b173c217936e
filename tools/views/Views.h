// The views of one profile for people.

#ifndef PPPROFILER_TOOLS_VIEWS_VIEWS_H
#define PPPROFILER_TOOLS_VIEWS_VIEWS_H

#include "analysis/Outline.h"
#include "analysis/Totals.h"
#include "views/Screen.h"

namespace ppprofiler {

class SourceFinder;
class Timeline;
struct Growth;
struct Spread;

struct ListOptions {
  SortKey Key = SortKey::Self;
  double MinPercent = 0;
  /// 0 for as many as fit the screen.
  size_t MostRows = 0;
  /// Ends a suggested command, so that it sees the same profile; none is
  /// suggested without it.
  std::optional<std::string> Arguments;
};

/// "exited", "still running" and so on.
llvm::StringRef endingText(format::Ending End, bool IsRunning);
/// The command, how it ended, and what it took.
std::string commandText(const Profile &Source);
std::string summaryText(const Profile &Source);
/// Which span of the run is shown. Empty for all of it.
std::string spanText(const Profile &Source);

/// Names a coarse source of samples, and the time that no function could be
/// given. Empty if there is neither.
std::string samplingText(const Profile &Source);
/// "exited; and 2 more processes".
std::string stateText(const Profile &Source);
/// What stands below the command in every view and in the page.
std::vector<Cell> headerLines(const Profile &Source);
/// Empty unless the view leaves out threads that only waited.
std::string waitingThreadsText(const View &Shown);
/// The call that those threads were blocked in for longest, or else the
/// function with most of their waiting, and that time. Empty if they hardly
/// waited.
std::string placeOfWaiting(const View &Shown, llvm::ArrayRef<size_t> Threads);
/// The command, its state, those lines, the warnings, and which threads are
/// left out.
void printHeader(Screen &Out, const View &Shown);

/// For each line, a cell with the names of its calls behind the tree's lines.
/// The labels past the view's rows have MoreNames.
std::vector<Cell> outlineCells(const Screen &Out, const View &Shown,
                               const CallTree &Tree,
                               llvm::ArrayRef<OutlineLine> Lines,
                               llvm::ArrayRef<std::string> MoreNames = {});

void printReport(Screen &Out, const View &Shown, const ListOptions &Options);
void printTree(Screen &Out, const View &Shown, const ListOptions &Options);
void printThreads(Screen &Out, const View &Shown, size_t MostRows);
void printLocks(Screen &Out, const View &Shown, size_t MostRows);
/// Some waits that have ended, by the path that waited, with who is to blame.
void printLockWaits(Screen &Out, const View &Shown,
                    llvm::ArrayRef<LockWait> Waits, uint64_t LeastNs);
/// Whether what is not freed may be yet, as some process was still running.
bool isHeapLive(const Profile &Source);
void printHeap(Screen &Out, const View &Shown, size_t MostRows);
/// The span must have some of the heap's sizes.
void printHeapOfSpan(Screen &Out, const View &Shown, size_t MostRows);
void printSpread(Screen &Out, const View &Shown, const Spread &Across,
                 const ListOptions &Options);
void printGrowth(Screen &Out, const View &Shown, const Growth &Found,
                 const ListOptions &Options);
/// Prints the costliest rows of the view's subject, and says what is left out.
void forEachSubject(Screen &Out, const View &Shown, const ListOptions &Options,
                    llvm::function_ref<const Totals &(Label)> FiguresOf,
                    llvm::function_ref<void(Label)> Print);
/// Of the view's subject.
void printAnnotated(Screen &Out, const View &Shown, SourceFinder &Sources,
                    const ListOptions &Options);
/// Likewise.
void printCallers(Screen &Out, const View &Shown, const ListOptions &Options);
/// The slowest instances that a profile has kept of the view's subject, which
/// is a region.
void printSlowInstances(Screen &Out, const View &Shown,
                        const ListOptions &Options);

/// The slowest calls of the view's subject. Without traces, how long its
/// exactly timed calls took, and for a region its slow instances.
void printSlowest(Screen &Out, const Timeline &Source, const View &Shown,
                  const ListOptions &Options);
/// One screen of the hottest functions of a profile that covers an interval.
void printTop(Screen &Out, const View &Shown, const ListOptions &Options);

} // namespace ppprofiler

#endif
