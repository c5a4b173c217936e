#include "compare/Growth.h"

#include "analysis/Totals.h"
#include "compare/LibraryTime.h"
#include "support/Ranking.h"
#include <cmath>
#include <map>

using namespace llvm;

namespace ppprofiler {

std::string Curve::placeName(const View &Shown) const {
  assert(Place && "a function's own curve has no place");
  return Place->Kind == SiteKind::Spot ? libraryCallName(Shown, *Place)
                                       : siteName(Shown, *Place);
}

static std::optional<double> exponentOf(ArrayRef<double> Sizes,
                                        ArrayRef<uint64_t> Figures) {
  assert(Sizes.size() == Figures.size() && "one figure for each run");
  std::vector<std::pair<double, double>> Points;
  double MeanX = 0;
  for (auto [Size, Figure] : zip(Sizes, Figures))
    if (Figure)
      MeanX += Points.emplace_back(std::log(Size), std::log(Figure)).first;
  if (Points.empty() || !(Points.front().first < Points.back().first))
    return std::nullopt;
  MeanX /= double(Points.size());
  double Covariance = 0;
  double Variance = 0;
  for (auto [X, Y] : Points) {
    Covariance += (X - MeanX) * (Y - Points.front().second);
    Variance += (X - MeanX) * (X - MeanX);
  }
  return Covariance / Variance;
}

namespace {

/// The time in user code of the library calls in runs of several sizes.
class LibraryCurves {
public:
  LibraryCurves(const View &Shown, size_t RunCount)
      : Shown(Shown), Calls(Shown.profile()), RunCount(RunCount) {}

  /// In the order of their sizes.
  void addRun(const CallTree &Tree);
  std::vector<Curve> steep(ArrayRef<double> Sizes, double MinExponent,
                           double MinPercent) const;

private:
  struct Times {
    Curve Ns;
    std::vector<Margin> Chances;
  };
  struct Run {
    uint64_t CpuNs = 0;
    uint64_t OwnNs = 0;
    uint64_t Work = 0;
    /// By row: what no sample has placed, and so any of its calls may have had.
    DenseMap<Label, uint64_t> UnplacedNs;
    std::vector<Totals> Rows;
  };

  const View &Shown;
  ComputingCalls Calls;
  size_t RunCount;
  std::map<std::tuple<Label, SourceLine, StringRef>, Times> ByCall;
  std::vector<Run> Runs;
  uint64_t PeriodNs = 0;
};

} // namespace

void LibraryCurves::addRun(const CallTree &Tree) {
  size_t Index = Runs.size();
  Run &Own = Runs.emplace_back();
  Own.CpuNs = Tree.sum(Metric::Cpu);
  Own.Work = Tree.sum(Metric::Work);
  Own.Rows = totalsByLabel(Tree, Shown.rows().size());
  for (NodeId Node = 1; Node < Tree.size(); ++Node)
    Own.UnplacedNs[Tree.Nodes[Node].Callee] += lessOrZero(
        Tree.self(Metric::Cpu, Node), Tree.self(Metric::System, Node));
  for (const SpotTotals &Spot : totalsBySpot(Shown, Tree)) {
    uint64_t Ns = userNsOf(Spot.Figures);
    Own.UnplacedNs[Spot.Holder] = lessOrZero(Own.UnplacedNs[Spot.Holder], Ns);
    PeriodNs = std::max(PeriodNs, Spot.Figures.Chance.PeriodNs);
    if (!ComputingCalls::isInLibrary(*Spot.Place))
      Own.OwnNs += Ns;
    if (!Calls.contain(*Spot.Place))
      continue;
    Times &Sum = ByCall[{Spot.Holder, Spot.At, Spot.Place->Symbol}];
    if (Sum.Chances.empty())
      Sum = {{Spot.Holder,
              Spot.At,
              Spot.Place,
              std::vector<uint64_t>(RunCount),
              {}},
             std::vector<Margin>(RunCount)};
    Sum.Ns.Figures[Index] += Ns;
    Sum.Chances[Index] += Spot.Figures.Chance;
  }
}

std::vector<Curve> LibraryCurves::steep(ArrayRef<double> Sizes,
                                        double MinExponent,
                                        double MinPercent) const {
  // Caches alone make a larger input dearer by the item, but by less than this.
  constexpr double LeastFactorByItem = 2;
  const Run &Small = Runs.front();
  const Run &Large = Runs.back();
  double Slowdown = slowdownOf({{Small.OwnNs, Large.OwnNs}},
                               {{Small.Work, Large.Work}}, PeriodNs);
  double Larger = Sizes.back() / Sizes.front();
  double Allowed =
      std::max(std::pow(Larger, MinExponent), Larger * LeastFactorByItem);
  std::vector<Curve> Found;
  for (const auto &[Ns, Chances] : make_second_range(ByCall)) {
    auto ErrorNs = [&](const Margin &Own) {
      return Margin{Own.Variance, PeriodNs}.errorNs();
    };
    // The function's own time may be known better than the call's.
    const Totals &Holder = Small.Rows[Ns.Row];
    uint64_t Most = std::min(Ns.Figures.front() + ErrorNs(Chances.front()) +
                                 Small.UnplacedNs.lookup(Ns.Row),
                             std::max(Holder.self(Metric::Cpu) +
                                          Holder.SelfChance.errorNs(),
                                      Margin::UnseenPeriods * PeriodNs)) +
                    Small.UnplacedNs.lookup(Shown.rowOf(NotSampled));
    uint64_t Least = lessOrZero(Ns.Figures.back(), ErrorNs(Chances.back()));
    if (Least < std::max(LeastLibraryNs, percentOf(MinPercent, Large.CpuNs)) ||
        double(Least) / Slowdown <= double(Most) * Allowed)
      continue;
    Found.push_back(Ns);
    Found.back().Exponent = exponentOf(Sizes, Ns.Figures);
  }
  rankBy(Found, [](const Curve &One) { return One.Figures.back(); });
  return Found;
}

Growth measureGrowth(const View &Shown, ArrayRef<SizedRun> Runs,
                     double MinExponent, double MinPercent) {
  assert(!Runs.empty() && "the largest run sets the threshold");
  assert(is_sorted(Runs, [](const SizedRun &A,
                            const SizedRun &B) { return A.Size < B.Size; }) &&
         "runs are ordered by size");
  Metric Which = Shown.metric();
  Growth Result;
  LibraryCurves Libraries(Shown, Runs.size());
  // A function's own curve sorts before those of its sites.
  std::map<std::tuple<Label, bool, SourceLine, const Site *>, Curve> Curves;
  for (auto [Index, Run] : enumerate(Runs)) {
    auto Add = [&, Index = Index](Label Row, SourceLine At, const Site *Place,
                                  uint64_t Figure) {
      if (!Figure)
        return;
      Curve &Own = Curves[{Row, Place != nullptr, At, Place}];
      if (Own.Figures.empty())
        Own = {Row, At, Place, std::vector<uint64_t>(Runs.size()), {}};
      Own.Figures[Index] += Figure;
    };
    CallTree Tree = Shown.treeOf(Run.Threads);
    Libraries.addRun(Tree);
    Result.Sizes.push_back(Run.Size);
    Result.Whole.Figures.push_back(Tree.sum(Which));
    for (auto [Row, Own] : enumerate(totalsByLabel(Tree, Shown.rows().size())))
      Add(Row, firstLineOf(Shown.rows()[Row]), nullptr, Own.self(Which));
    for (const SiteTotals &Own : totalsBySite(Shown, Tree))
      Add(Own.Holder, Own.At, Own.Place, Own.figureOf(Which));
  }
  Result.Whole.Exponent = exponentOf(Result.Sizes, Result.Whole.Figures);
  Result.IsWholeSteep = Result.Whole.Exponent > MinExponent;
  if (Which == Metric::Work && Shown.profile().metrics().contains(Metric::Cpu))
    Result.SteepLibraries =
        Libraries.steep(Result.Sizes, MinExponent, MinPercent);

  uint64_t Least = percentOf(MinPercent, Result.Whole.Figures.back());
  DenseMap<Label, uint64_t> Costs;
  for (Curve &Own : make_second_range(Curves)) {
    if (!Own.Figures.back() || Own.Figures.back() < Least)
      continue;
    Own.Exponent = exponentOf(Result.Sizes, Own.Figures);
    Costs.try_emplace(Own.Row, Own.Figures.back());
    if (Own.Exponent > MinExponent)
      Result.Steep.push_back(Own);
    else if (!Own.Exponent && !Own.Place)
      Result.OnlyInLargest.push_back(Own);
  }
  for (std::vector<Curve> *List : {&Result.Steep, &Result.OnlyInLargest})
    rankBy(*List, [&](const Curve &One) { return Costs.lookup(One.Row); });
  return Result;
}

} // namespace ppprofiler
