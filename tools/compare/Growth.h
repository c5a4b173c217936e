// How the figures of one build grow with the size of its input.

#ifndef PPPROFILER_TOOLS_COMPARE_GROWTH_H
#define PPPROFILER_TOOLS_COMPARE_GROWTH_H

#include "analysis/SiteTotals.h"

namespace ppprofiler {

struct SizedRun {
  double Size;
  /// Indices into Profile::Threads.
  std::vector<size_t> Threads;
};

struct Curve {
  /// NoLabel for the whole program.
  Label Row = NoLabel;
  SourceLine At;
  /// A loop, a library call or a spot in one; null for a function's self
  /// figure.
  const Site *Place = nullptr;
  /// One for each run.
  std::vector<uint64_t> Figures;
  /// The k of size^k, by least squares over the runs that have any. None unless
  /// two sizes have some.
  std::optional<double> Exponent;

  std::string placeName(const View &Shown) const;
};

struct Growth {
  std::vector<double> Sizes;
  Curve Whole;
  /// The functions and sites above the exponent, each function before its
  /// sites, and the costliest function first.
  std::vector<Curve> Steep;
  /// Functions that only the largest input reached.
  std::vector<Curve> OnlyInLargest;
  /// For work: the library calls whose measured time is above the exponent,
  /// beyond its noise. Their figures are nanoseconds.
  std::vector<Curve> SteepLibraries;
  /// The whole program is above the exponent.
  bool IsWholeSteep = false;

  bool isAnythingSteep() const {
    return IsWholeSteep || !Steep.empty() || !SteepLibraries.empty();
  }
};

/// Runs are ordered by size. What has less than MinPercent of the largest run
/// is left out.
Growth measureGrowth(const View &Shown, llvm::ArrayRef<SizedRun> Runs,
                     double MinExponent, double MinPercent);

} // namespace ppprofiler

#endif
