#include "compare/Growth.h"

#include "analysis/Totals.h"
#include "support/Ranking.h"
#include <cmath>
#include <map>

using namespace llvm;

namespace ppprofiler {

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

Growth measureGrowth(const View &Shown, ArrayRef<SizedRun> Runs,
                     double MinExponent, double MinPercent) {
  assert(!Runs.empty() && "the largest run sets the threshold");
  assert(is_sorted(Runs, [](const SizedRun &A,
                            const SizedRun &B) { return A.Size < B.Size; }) &&
         "runs are ordered by size");
  Metric Which = Shown.metric();
  Growth Result;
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
    Result.Sizes.push_back(Run.Size);
    Result.Whole.Figures.push_back(Tree.sum(Which));
    for (auto [Row, Own] : enumerate(totalsByLabel(Tree, Shown.rows().size())))
      Add(Row, firstLineOf(Shown.rows()[Row]), nullptr, Own.self(Which));
    for (const SiteTotals &Own : totalsBySite(Shown, Tree))
      Add(Own.Holder, Own.At, Own.Place, Own.figureOf(Which));
  }
  Result.Whole.Exponent = exponentOf(Result.Sizes, Result.Whole.Figures);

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
