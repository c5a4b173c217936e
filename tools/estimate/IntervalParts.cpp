#include "estimate/IntervalParts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace ppprofiler {

/// What the interrupt of one sample may add to the thread's CPU time. It is
/// this dear on a virtual machine.
static constexpr uint64_t MostInterruptNs = 20'000;

using Amounts = SmallVector<uint64_t, 8>;

static uint64_t sumOf(ArrayRef<uint64_t> Some) {
  uint64_t Sum = 0;
  for (uint64_t One : Some)
    Sum = SaturatingAdd(Sum, One);
  return Sum;
}

static Amounts column(const OwnedInterval &Whole, uint64_t Sighting::*Field) {
  Amounts Column;
  for (const Sighting &One : Whole.Seen)
    Column.push_back(One.*Field);
  return Column;
}

/// Claims in the same proportion that add up to Ns, unless all are 0.
static Amounts scaledTo(uint64_t Ns, Amounts Claims) {
  uint64_t Claimed = sumOf(Claims);
  for (uint64_t &Claim : Claims) {
    uint64_t Part = std::min(shareOf(Ns, Claim, Claimed), Ns);
    Claimed = lessOrZero(Claimed, Claim);
    Ns -= Part;
    Claim = Part;
  }
  return Claims;
}

/// Takes the claims out of Budget, scaled down if they exceed it.
static Amounts grant(Amounts Claims, uint64_t &Budget) {
  uint64_t Ns = std::min(sumOf(Claims), Budget);
  Claims = scaledTo(Ns, std::move(Claims));
  Budget -= sumOf(Claims);
  return Claims;
}

/// For each sighting, what its buffered calls took beyond their user time.
static Amounts bufferedInKernel(const OwnedInterval &Whole) {
  // The samples of one call are in a sighting for each library function.
  auto CallOf = [](const Position &At) {
    return std::tuple(At.Node, At.Code, At.Place);
  };
  SmallDenseMap<decltype(CallOf({})), uint64_t> UserNs;
  for (const Sighting &One : Whole.Seen)
    if (!One.At.IsInProfiler)
      UserNs[CallOf(One.At)] += One.UserNs;
  Amounts InKernel;
  for (const Sighting &One : Whole.Seen) {
    uint64_t &Unmatched = UserNs[CallOf(One.At)];
    uint64_t InUserCode = std::min(Unmatched, One.BufferedNs);
    Unmatched -= InUserCode;
    InKernel.push_back(One.BufferedNs - InUserCode);
  }
  return InKernel;
}

/// Samples that are scaled to a known sum vary less than they do alone.
static void narrowVariances(const OwnedInterval &Whole, uint64_t SampledNs,
                            MutableArrayRef<TimePart> Parts) {
  SmallDenseMap<NodeId, uint64_t> ByNode;
  for (const Sighting &One : Whole.Seen)
    ByNode[One.At.Node] += One.UserNs;
  for (auto [One, Part] : zip_equal(Whole.Seen, Parts))
    if (!One.SystemNs && !One.WaitNs && !Part.SystemNs)
      Part.NodeVariance = shareOf(
          Part.Variance, lessOrZero(SampledNs, ByNode[One.At.Node]), SampledNs);
}

DividedInterval divideInterval(const OwnedInterval &Whole,
                               format::SampleSource Source,
                               uint64_t LongestPeriodNs) {
  assert(Whole.BlockedNs <= Whole.IdleNs && Whole.IdleNs <= Whole.Ns &&
         Whole.BeforeSamplesNs <= Whole.Ns - Whole.IdleNs &&
         "a part is no greater than its whole");
  DividedInterval Result;
  TimePart &Rest = Result.Rest;
  Rest.At.Node = Whole.Owner;
  Result.RunnableNs = Whole.IdleNs - Whole.BlockedNs;
  Rest.WaitNs = Whole.BlockedNs;
  Amounts Waits = grant(column(Whole, &Sighting::WaitNs), Rest.WaitNs);
  uint64_t LeftNs = Whole.Ns - Whole.IdleNs - Whole.BeforeSamplesNs;
  Amounts InCalls = grant(column(Whole, &Sighting::SystemNs), LeftNs);

  Amounts InUserCode = column(Whole, &Sighting::UserNs);
  uint64_t SampledNs = sumOf(InUserCode);
  uint64_t ExcessNs = lessOrZero(LeftNs, SampledNs);
  bool SeesAllUserCode = Source == format::SampleSource::PerfEvents;
  Amounts InKernel(Whole.Seen.size());
  if (SeesAllUserCode) {
    InKernel = grant(bufferedInKernel(Whole), ExcessNs);
    // A fault's time includes its signal's, so it is no more than a bound.
    Amounts InFaults = grant(column(Whole, &Sighting::FaultNs), ExcessNs);
    for (auto [Sum, Ns] : zip_equal(InKernel, InFaults))
      Sum += Ns;
  }
  LeftNs -= sumOf(InKernel);

  uint64_t Variance = sumOf(column(Whole, &Sighting::SquaresUs));
  double NoiseNs = DeviationsFor95Percent * std::sqrt(double(Variance)) * 1000;
  uint64_t UnexplainedNs = lessOrZero(
      ExcessNs, SaturatingMultiply(sumOf(column(Whole, &Sighting::Samples)),
                                   MostInterruptNs));
  bool Fits = SampledNs && double(UnexplainedNs) <= NoiseNs;
  if (!Fits) {
    Rest.CpuNs = SampledNs ? UnexplainedNs : LeftNs;
    Rest.Variance = Rest.NodeVariance = Variance;
    // A short time in user code may well have had no sample.
    bool IsLong =
        LongestPeriodNs && LeftNs / Margin::UnseenPeriods > LongestPeriodNs;
    if (SeesAllUserCode && (SampledNs || IsLong))
      Rest.SystemNs = Rest.CpuNs;
  }
  InUserCode = scaledTo(LeftNs - Rest.CpuNs, std::move(InUserCode));

  double Scale = Fits ? double(LeftNs) / double(SampledNs) : 1;
  uint64_t KernelNs = sumOf(InKernel);
  for (auto [Index, One] : enumerate(Whole.Seen)) {
    TimePart &Part = Result.Parts.emplace_back();
    Part.At = One.At;
    Part.SystemNs = InCalls[Index] + InKernel[Index];
    Part.CpuNs = Part.SystemNs + InUserCode[Index];
    Part.WaitNs = Waits[Index];
    Part.Faults = One.Faults;
    // Time in the kernel is what the samples leave, so it has their noise.
    double OfKernel = KernelNs ? double(InKernel[Index]) / double(KernelNs) : 0;
    Part.Variance = Part.NodeVariance =
        wholePartOf(double(One.SquaresUs) *
                        (One.SystemNs || One.WaitNs ? 1 : Scale * Scale) +
                    double(Variance) * OfKernel * OfKernel);
  }
  if (Fits && !KernelNs)
    narrowVariances(Whole, SampledNs, Result.Parts);
  if (Whole.BeforeSamplesNs)
    Result.Parts.push_back({{Whole.Owner}, Whole.BeforeSamplesNs});
  return Result;
}

} // namespace ppprofiler
