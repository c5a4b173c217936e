#include "compare/Statistics.h"

#include <cmath>

using namespace llvm;

namespace ppprofiler {

/// Student's t at 99%. The table's last entry serves all above it.
static double quantileFor(double Freedom) {
  static constexpr double Quantiles[] = {31.82, 6.97, 4.54, 3.75, 3.37, 3.14,
                                         3.00,  2.90, 2.82, 2.76, 2.72, 2.68,
                                         2.65,  2.62, 2.60, 2.58};
  return Quantiles[size_t(
                       std::clamp(Freedom, 1.0, double(std::size(Quantiles)))) -
                   1];
}

/// The variance of the mean of some runs.
static double squaredError(ArrayRef<uint64_t> RunNs, uint64_t MeanNs) {
  assert(RunNs.size() > 1 && "one run has no variance");
  double Squares = 0;
  for (uint64_t Ns : RunNs)
    Squares += (double(Ns) - double(MeanNs)) * (double(Ns) - double(MeanNs));
  return Squares / double(RunNs.size() - 1) / double(RunNs.size());
}

/// Of one run's estimate of Ns, if each sample falls there by chance.
static double samplingVariance(uint64_t Ns, uint64_t WholeNs,
                               uint64_t PeriodNs) {
  return double(PeriodNs) *
         double(shareOf(Ns, lessOrZero(WholeNs, Ns), WholeNs));
}

/// One run of a side varies by at least Least.
static std::optional<double>
welchNoise(const BaseAndNew<std::vector<uint64_t>> &Runs, const Change &Means,
           const BaseAndNew<double> &Least) {
  double Variance = 0;
  double Spread = 0;
  for (bool IsNew : {false, true}) {
    auto Count = double(Runs[IsNew].size());
    if (Count < 2)
      return std::nullopt;
    double Own =
        std::max(squaredError(Runs[IsNew], Means[IsNew]), Least[IsNew] / Count);
    Variance += Own;
    Spread += Own * Own / (Count - 1);
  }
  return Variance > 0
             ? quantileFor(Variance * Variance / Spread) * std::sqrt(Variance)
             : 0;
}

std::optional<double> noiseOf(Metric Which, const FunctionChange &Subject,
                              const FunctionChange &Whole) {
  // A few runs may agree by chance on how few samples a function gets.
  BaseAndNew<double> Least;
  if (Subject.TotalSampled.contains(Which) &&
      describe(Which).In == Unit::Nanoseconds)
    for (bool IsNew : {false, true})
      Least[IsNew] =
          samplingVariance(Subject.Total[Which][IsNew],
                           Whole.Total[Which][IsNew], Subject.SamplePeriodNs);
  return welchNoise(Subject.TotalOfRuns[Which], Subject.Total[Which], Least);
}

std::optional<double> selfNoiseOf(Metric Which, const FunctionChange &Subject) {
  return welchNoise(Subject.SelfOfRuns[Which], Subject.Self[Which], {});
}

// The trimmed mean of the rounds' logarithms, with Tukey and McLaughlin's
// interval, whose variance is that of the winsorised values.
Ratio ratioOf(ArrayRef<Change> Rounds) {
  assert(Rounds.size() > 1 && "one round has no variance");
  constexpr size_t TrimmedDivisor = 5;
  std::vector<double> Logs;
  for (const Change &Ns : Rounds)
    Logs.push_back(std::log(double(std::max<uint64_t>(Ns.New, 1)) /
                            double(std::max<uint64_t>(Ns.Base, 1))));
  sort(Logs);
  size_t Trimmed = Logs.size() / TrimmedDivisor;
  ArrayRef<double> Kept = ArrayRef(Logs).drop_front(Trimmed).drop_back(Trimmed);
  auto MeanOf = [](ArrayRef<double> Values) {
    double Sum = 0;
    for (double One : Values)
      Sum += One;
    return Sum / double(Values.size());
  };
  double Centre = MeanOf(Kept);
  for (double &One : Logs)
    One = std::clamp(One, Kept.front(), Kept.back());
  double Mean = MeanOf(Logs);
  double Squares = 0;
  for (double One : Logs)
    Squares += (One - Mean) * (One - Mean);
  auto Count = double(Kept.size());
  double Half =
      quantileFor(Count - 1) * std::sqrt(Squares / (Count * (Count - 1)));
  return {std::exp(Centre), std::exp(Centre - Half), std::exp(Centre + Half)};
}

} // namespace ppprofiler
