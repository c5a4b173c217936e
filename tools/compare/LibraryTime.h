// Work gives a library call a fixed weight, whatever it is asked to do. This
// finds the calls that got dearer by their measured time, which is noisy, and
// so counts only when it has grown severalfold.

#ifndef PPPROFILER_TOOLS_COMPARE_LIBRARYTIME_H
#define PPPROFILER_TOOLS_COMPARE_LIBRARYTIME_H

#include "compare/PathChanges.h"

namespace ppprofiler {

/// Less time in libraries than this may be their loading, or a few samples.
inline constexpr uint64_t LeastLibraryNs = 10'000'000;

/// The time in user code. That in the kernel depends on the state of its
/// caches.
uint64_t userNsOf(const SpotFigures &Figures);

/// Tells the spots that are in a library call, unless the call's time depends
/// on other threads or on the kernel.
class ComputingCalls {
public:
  explicit ComputingCalls(const Profile &Source);
  static bool isInLibrary(const Site &Spot) {
    return Spot.Inside || !Spot.Symbol.empty();
  }
  bool contain(const Site &Spot) const {
    return isInLibrary(Spot) && !Others.contains(Spot.Symbol);
  }

private:
  llvm::DenseSet<llvm::StringRef> Others;
};

/// Fills in the times of Paths for one side. Places says where its nodes went.
void addTimes(const CallTree &Tree, llvm::ArrayRef<NodeId> Places, bool IsNew,
              size_t RunCount, const View &Shown, const ComputingCalls &Calls,
              PathChanges &Paths);

/// How many times slower the machine ran the same work on the new side. It is 1
/// if it ran no slower, or if too few samples say so.
double slowdownOf(const Change &Ns, const Change &Work, uint64_t PeriodNs);
/// The same, from the program's own code in the functions whose work is equal.
double slowdownOf(const PathChanges &Paths);

struct LibraryGrowth {
  /// The function that is judged for it.
  Label Row;
  /// The call that gained most.
  SpotTotals Where;
  /// In all the library calls of the function.
  Change Ns;
  /// Of the function with its callees, the new side's at the base's speed.
  Change TotalNs;
  /// All of Ns is in the function that Where calls.
  bool IsInOneCallee;
};

/// Growth that is certain fails by itself. Growth that is likely takes the
/// base's time as it was sampled, and only tells which tests share in the
/// first.
enum class Evidence { Certain, Likely };

/// The greatest first.
std::vector<LibraryGrowth> findLibraryGrowth(const PathChanges &Paths,
                                             size_t Rows, double Slowdown,
                                             Evidence Needed);

/// The library function of a spot that is in one.
std::string libraryCallName(const View &Shown, const Site &Spot);

} // namespace ppprofiler

#endif
