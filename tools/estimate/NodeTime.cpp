#include "estimate/NodeTime.h"

#include "estimate/IntervalParts.h"

using namespace llvm;

namespace ppprofiler {

/// Time that no record places stays with its owner while a thread has less of
/// it than both of these, as rows of their own would then only be clutter.
static constexpr uint64_t LeastUnplacedNs = 1'000'000;
static constexpr uint64_t LeastUnplacedDivisor = 100;
/// Less than this in one interval is the rounding of clocks.
static constexpr uint64_t LeastRowNs = 10'000;
/// So many timed calls leave enough of the profiler's time in their intervals
/// to matter. Only samples can take it out, so the rest has their margin.
static constexpr uint64_t ManyTimedCalls = 1000;

namespace {

class ThreadEstimate {
public:
  ThreadEstimate(const ProcessInput &In, const CountReader &Counts,
                 const LibraryTable &Libraries, const ThreadEvidence &Evidence,
                 CallTree &Tree)
      : In(In), Counts(Counts), Libraries(Libraries), Evidence(Evidence),
        Tree(Tree) {}

  void run();

private:
  void markUntimedCalls();
  void divideIntervals();
  void findRunnableRests();
  void placeRests();
  void spreadRunnableTime();
  void addPart(const TimePart &Part);
  void addSpot(const Position &At, SpotFigures Figures);
  void markEstimates();
  void markSampled(NodeId Node, bool AlsoTotal);
  bool hasManyTimedCalls(NodeId Node) const {
    return Node != RootNode && Node < Evidence.TimedCalls.size() &&
           Evidence.TimedCalls[Node] >= ManyTimedCalls && Samples;
  }

  const ProcessInput &In;
  const CountReader &Counts;
  const LibraryTable &Libraries;
  const ThreadEvidence &Evidence;
  CallTree &Tree;
  bool RunsFlatCode = false;
  /// By node: whether a call that was not timed can have run in its interval.
  std::vector<bool> HasUntimedCallees;
  std::vector<TimePart> Parts;
  /// What no record places, in intervals that may hold untimed calls.
  std::vector<TimePart> Rests;
  uint64_t Samples = 0;
  uint64_t WallNs = 0;
  uint64_t RunnableNs = 0;
  /// The mean time between samples.
  uint64_t PeriodNs = 0;
};

} // namespace

void ThreadEstimate::markSampled(NodeId Node, bool AlsoTotal) {
  if (Node == RootNode)
    return;
  Tree.Nodes[Node].SelfSampled.insert(Metric::Time);
  if (AlsoTotal)
    Tree.Nodes[Node].TotalSampled.insert(Metric::Time);
}

void ThreadEstimate::markUntimedCalls() {
  HasUntimedCallees.resize(Tree.size());
  // In a span no call has its own time, just as in flat code.
  if (In.Owner.IsSpan && !In.Owner.IsSummary)
    RunsFlatCode = HasUntimedCallees[RootNode] = true;
  std::vector<bool> IsUntimed(Tree.size());
  for (NodeId Node = 1; Node < Tree.size(); ++Node) {
    bool IsFlat = Tree.Nodes[Node].hasEstimatedCounts();
    RunsFlatCode |= IsFlat;
    IsUntimed[Node] = IsFlat || Node >= Evidence.TimedCalls.size() ||
                      Tree.calls(Node) > Evidence.TimedCalls[Node];
  }
  // A call that was open at a reset has no count to tell by.
  for (const OwnedInterval &Whole : Evidence.Intervals)
    for (const Sighting &One : Whole.Seen)
      if (One.At.Node != RootNode && One.At.Node != Whole.Owner)
        IsUntimed[One.At.Node] = HasUntimedCallees[Whole.Owner] = true;

  for (NodeId Node = 1; Node < Tree.size(); ++Node) {
    if (!IsUntimed[Node])
      continue;
    markSampled(Node, /*AlsoTotal=*/true);
    HasUntimedCallees[Tree.Nodes[Node].Parent] = true;
  }
  for (const CrossCall &Call : Tree.CrossCalls)
    if (IsUntimed[Call.Callee])
      HasUntimedCallees[Call.Caller] = true;
  for (NodeId Node = 1; Node < Tree.size(); ++Node)
    if (HasUntimedCallees[Node])
      markSampled(Node, /*AlsoTotal=*/false);
}

void ThreadEstimate::divideIntervals() {
  uint64_t SampledNs = 0;
  uint64_t LongestPeriodNs = 0;
  for (const OwnedInterval &Whole : Evidence.Intervals) {
    for (const Sighting &One : Whole.Seen) {
      Samples += One.Samples;
      SampledNs += One.UserNs;
      if (One.Samples)
        LongestPeriodNs = std::max(LongestPeriodNs, One.UserNs / One.Samples);
    }
  }
  for (const OwnedInterval &Whole : Evidence.Intervals) {
    DividedInterval Divided =
        divideInterval(Whole, Evidence.Source, LongestPeriodNs);
    WallNs += Whole.Ns;
    RunnableNs += Divided.RunnableNs;
    // In format 2, each sample of flat code made an interval of its own node.
    bool IsOneSample = Tree.Nodes[Whole.Owner].hasEstimatedCounts();
    bool IsShared =
        HasUntimedCallees[Whole.Owner] && !IsOneSample && !In.Owner.IsSummary;
    if (!IsShared)
      for (TimePart &Part :
           concat<TimePart>(Divided.Parts, MutableArrayRef(Divided.Rest)))
        Part.NodeVariance = IsOneSample ? Part.Variance : 0;
    if (!IsShared && hasManyTimedCalls(Whole.Owner))
      for (const TimePart &Part : Divided.Parts)
        if (Part.At.IsInProfiler)
          Tree.Nodes[Whole.Owner].Chance.Variance += Part.Variance;
    append_range(Parts, Divided.Parts);
    // Outside all timed calls, the rest is the time of a host without probes,
    // unless flat code can have had it.
    bool IsHosts = Whole.Owner == RootNode && !RunsFlatCode;
    (IsShared && !IsHosts ? Rests : Parts).push_back(Divided.Rest);
  }
  // Where no sample came, any function may have had all the time in question.
  uint64_t UnseenNs = 0;
  for (const TimePart &Rest : Rests)
    UnseenNs += Rest.CpuNs;
  PeriodNs = std::max<uint64_t>(
      Samples ? SampledNs / Samples : UnseenNs / Margin::UnseenPeriods, 1);
}

/// An absence in which the thread slept at all counts as asleep, though some of
/// it may have been a wait for a core. The thread's own sum tells how much.
void ThreadEstimate::findRunnableRests() {
  uint64_t UnplacedNs = 0;
  for (const TimePart &Rest : Rests)
    UnplacedNs += Rest.WaitNs;
  uint64_t MissingNs =
      std::min(lessOrZero(Evidence.RunnableNs, RunnableNs), UnplacedNs);
  for (TimePart &Rest : Rests) {
    uint64_t Ns =
        std::min(shareOf(MissingNs, Rest.WaitNs, UnplacedNs), Rest.WaitNs);
    Rest.WaitNs -= Ns;
    RunnableNs += Ns;
  }
}

void ThreadEstimate::placeRests() {
  auto MakeRows = [&](Label Placeholder, uint64_t TimePart::*Field) {
    uint64_t AllNs = 0;
    for (const TimePart &Rest : Rests)
      AllNs += Rest.*Field;
    bool IsNotable =
        AllNs >= std::max(LeastUnplacedNs, WallNs / LeastUnplacedDivisor);
    for (TimePart &Rest : Rests) {
      // Flat code has no owner that could keep the time in which it ran.
      bool NeedsRow = Rest.At.Node == RootNode && Placeholder == NotSampled;
      if (Rest.*Field < LeastRowNs || (!IsNotable && !NeedsRow))
        continue;
      TimePart &Row = Parts.emplace_back();
      Row.At.Node = Tree.add(Rest.At.Node, Placeholder);
      markSampled(Row.At.Node, /*AlsoTotal=*/true);
      std::swap(Row.*Field, Rest.*Field);
      if (Placeholder == NotSampled) {
        std::swap(Row.SystemNs, Rest.SystemNs);
        std::swap(Row.NodeVariance, Rest.NodeVariance);
      }
    }
  };
  MakeRows(NotSampled, &TimePart::CpuNs);
  MakeRows(WaitingNotPlaced, &TimePart::WaitNs);
  append_range(Parts, Rests);
}

/// The scheduler takes the core from whatever runs, so a function waits for it
/// in proportion to its CPU time.
void ThreadEstimate::spreadRunnableTime() {
  uint64_t CpuNs = 0;
  for (const TimePart &Part : Parts)
    CpuNs += Part.CpuNs;
  if (!CpuNs) {
    for (const OwnedInterval &Whole : Evidence.Intervals)
      Parts.push_back({{Whole.Owner}, 0, 0, Whole.IdleNs - Whole.BlockedNs});
    return;
  }
  double Stretch = 1 + double(RunnableNs) / double(CpuNs);
  for (TimePart &Part : Parts) {
    uint64_t Ns = shareOf(RunnableNs, Part.CpuNs, CpuNs);
    RunnableNs -= Ns;
    CpuNs -= Part.CpuNs;
    Part.WaitNs += Ns;
    for (uint64_t *Variance : {&Part.Variance, &Part.NodeVariance})
      *Variance = wholePartOf(double(*Variance) * Stretch * Stretch);
  }
  PeriodNs = wholePartOf(double(PeriodNs) * Stretch);
}

std::optional<Site> spotAt(const Position &At, Label Owner,
                           const CountReader &Counts,
                           const LibraryTable &Libraries) {
  Site Spot;
  Spot.Kind = SiteKind::Spot;
  Spot.Owner = Owner;
  if (const auto *Line = At.Code ? At.Code->lineAt(At.Place) : nullptr) {
    Spot.File = Line->File;
    Spot.Line = Line->Number;
  } else if (const auto *Call = At.Code ? At.Code->callAt(At.Place) : nullptr) {
    Spot.File = Call->File;
    Spot.Line = Call->Line;
    if (At.IsInCall && Call->Calls && !Counts.calleeOf(*Call))
      Spot.Symbol = Call->Callee;
  } else if (!At.Library) {
    return std::nullopt;
  }
  if (At.Library)
    Spot.Inside = Libraries.describe(*At.Library);
  return Spot;
}

void ThreadEstimate::addSpot(const Position &At, SpotFigures Figures) {
  std::optional<Site> Spot =
      spotAt(At, Tree.Nodes[At.Node].Callee, Counts, Libraries);
  if (!Spot)
    return;
  if (!Spot->Symbol.empty() && Figures.Ns)
    Tree.Sites.push_back(
        {At.Node,
         In.Sites.add(librarySite(*At.Code->callAt(At.Place), Spot->Owner)),
         {0, 0, 0, Figures.Ns}});
  Tree.Spots.push_back({At.Node, In.Sites.add(*Spot), Figures});
}

void ThreadEstimate::addPart(const TimePart &Part) {
  uint64_t Ns = Part.CpuNs + Part.WaitNs;
  NodeId Node = Part.At.Node;
  if (Part.At.IsInProfiler)
    In.Owner.OverheadNs += Part.CpuNs;
  else if (Node == RootNode && RunsFlatCode)
    In.Owner.OutsideNs += Ns;
  if (Node == RootNode || (!Ns && !Part.Faults))
    return;

  SpotFigures Figures{Ns, Part.WaitNs, Part.SystemNs, Part.Faults};
  Figures.Chance = {Part.Variance, Part.Variance ? PeriodNs : 0};
  for (Metric Which : SpotMetrics)
    if (In.Owner.Metrics.contains(Which))
      Tree.edit(Which, Node) += Figures.figureOf(Which);
  Tree.Nodes[Node].Chance.Variance += Part.NodeVariance;
  addSpot(Part.At, Figures);
}

void ThreadEstimate::markEstimates() {
  for (NodeId Node = Tree.size() - 1; Node != RootNode; --Node) {
    CallNode &Own = Tree.Nodes[Node];
    if (Own.SelfSampled.contains(Metric::Time) || hasManyTimedCalls(Node))
      Own.Chance.PeriodNs = PeriodNs;
    for (MetricSet *Sampled : {&Own.SelfSampled, &Own.TotalSampled})
      if (Sampled->contains(Metric::Time))
        *Sampled |= {Metric::Cpu, Metric::Wait};
    // No clock tells these apart, even in a call that was timed.
    for (Metric Which : KernelMetrics) {
      if (Tree.self(Which, Node)) {
        Own.SelfSampled.insert(Which);
        Own.TotalSampled.insert(Which);
      }
      if (Own.Parent != RootNode && Own.TotalSampled.contains(Which))
        Tree.Nodes[Own.Parent].TotalSampled.insert(Which);
    }
  }
}

void ThreadEstimate::run() {
  markUntimedCalls();
  divideIntervals();
  findRunnableRests();
  placeRests();
  spreadRunnableTime();
  for (const TimePart &Part : Parts)
    addPart(Part);
  if (!In.Owner.IsSummary)
    markEstimates();
}

void estimateNodeTime(const ProcessInput &In, const CountReader &Counts,
                      ArrayRef<ThreadEvidence> Evidence) {
  if (hasFlag(*In.Records.Process, format::ProcessHasWaits))
    In.Owner.Metrics |= {Metric::Cpu, Metric::Wait};
  if (In.Owner.Sampler == format::SampleSource::PerfEvents &&
      !In.Owner.IsSummary)
    In.Owner.Metrics |=
        In.Owner.IsSpan ? MetricSet{Metric::System} : KernelMetrics;
  LibraryTable Libraries(In);
  for (auto [Running, Own] : zip_equal(In.Threads, Evidence))
    ThreadEstimate(In, Counts, Libraries, Own, Running.Tree).run();
}

} // namespace ppprofiler
