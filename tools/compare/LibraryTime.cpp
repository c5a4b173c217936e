#include "compare/LibraryTime.h"

#include "analysis/Totals.h"
#include "support/Ranking.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

/// Busy neighbours on a core or in its caches slow code by less than this.
static constexpr double SeveralFold = 2.5;
/// A speed is known from so many samples on.
static constexpr uint64_t LeastSamples = 20;
/// Among thousands of functions, chance alone would fail a smaller part of all.
static constexpr uint64_t LeastPartDivisor = 100;
/// A function is unchanged while its work is within this part of what it was.
static constexpr uint64_t UnchangedDivisor = 10;

uint64_t userNsOf(const SpotFigures &Figures) {
  return lessOrZero(Figures.Ns, Figures.WaitNs + Figures.SystemNs);
}

ComputingCalls::ComputingCalls(const Profile &Source) {
  for (const Site &Place : Source.Sites)
    if (Place.Kind == SiteKind::LibraryCall &&
        (Place.mayWait() || Place.synchronizes() || Place.entersKernel() ||
         Place.readsClock()))
      Others.insert(Place.Symbol);
}

std::string libraryCallName(const View &Shown, const Site &Spot) {
  assert(ComputingCalls::isInLibrary(Spot) && "the spot is in no library");
  return libraryNamesOf(Shown, Spot).front();
}

void addTimes(const CallTree &Tree, ArrayRef<NodeId> Places, bool IsNew,
              size_t RunCount, const View &Shown, const ComputingCalls &Calls,
              PathChanges &Paths) {
  std::vector<uint64_t> Unplaced(Tree.size());
  for (NodeId Node = 1; Node < Tree.size(); ++Node) {
    Unplaced[Node] = lessOrZero(Tree.self(Metric::Cpu, Node),
                                Tree.self(Metric::System, Node));
    Paths.PeriodNs = std::max(Paths.PeriodNs, Tree.Nodes[Node].Chance.PeriodNs);
  }
  for (const SpotTime &Spot : Tree.Spots) {
    SpotTotals Where = locate(Shown, Tree, Spot);
    PathChange &Own = Paths.Nodes[Places[Spot.Node]];
    uint64_t Ns = userNsOf(Spot.Figures);
    Unplaced[Spot.Node] = lessOrZero(Unplaced[Spot.Node], Ns);
    Paths.PeriodNs = std::max(Paths.PeriodNs, Spot.Figures.Chance.PeriodNs);
    if (!ComputingCalls::isInLibrary(*Where.Place))
      Own.OwnNs[IsNew] += meanOf(Ns, RunCount);
    if (!Calls.contain(*Where.Place))
      continue;
    auto Known = find_if(Own.Libraries, [&](const LibraryTime &One) {
      return One.Where.Place->Symbol == Where.Place->Symbol;
    });
    LibraryTime &Sum = Known != Own.Libraries.end()
                           ? *Known
                           : Own.Libraries.emplace_back(LibraryTime{Where});
    if (IsNew && (!Sum.Ns.New || Ns > userNsOf(Sum.Where.Figures)))
      Sum.Where = Where;
    Sum.Ns[IsNew] += meanOf(Ns, RunCount);
    Sum.Variance[IsNew] +=
        meanOf(Spot.Figures.Chance.Variance, RunCount * RunCount);
  }
  for (NodeId Node = 1; Node < Tree.size(); ++Node) {
    uint64_t Ns = meanOf(Unplaced[Node], RunCount);
    Paths.Nodes[Places[Node]].UnplacedNs[IsNew] += Ns;
    if (!IsNew && Shown.isUnplaced(Tree.Nodes[Node].Callee))
      Paths.NotSampledInBaseNs += Ns;
  }
}

double slowdownOf(const Change &Ns, const Change &Work, uint64_t PeriodNs) {
  if (!Work.Base || !Work.New ||
      std::min(Ns.Base, Ns.New) <= LeastSamples * PeriodNs)
    return 1;
  return std::max(1.0, double(Ns.New) / double(Work.New) *
                           (double(Work.Base) / double(Ns.Base)));
}

double slowdownOf(const PathChanges &Paths) {
  // At the light level, a function's time and its work are on different paths.
  DenseMap<Label, std::pair<Change, Change>> ByRow;
  for (NodeId Node = 1; Node < Paths.Tree.size(); ++Node) {
    auto &[Ns, Work] = ByRow[Paths.rowOf(Node)];
    Ns += Paths.Nodes[Node].OwnNs;
    Work += Paths.Nodes[Node].Self;
  }
  Change AllNs;
  Change AllWork;
  for (const auto &[Ns, Work] : make_second_range(ByRow))
    if (Work.size() < Work.Base / UnchangedDivisor) {
      AllNs += Ns;
      AllWork += Work;
    }
  return slowdownOf(AllNs, AllWork, Paths.PeriodNs);
}

namespace {

struct RowTimes {
  Change LibraryNs;
  Change Variance;
  Change UnplacedNs;
  Change TotalNs;
  const LibraryTime *Steepest = nullptr;
  bool IsInOneCallee = true;
  /// By library function.
  StringMap<Change> Calls;
  std::vector<const LibraryTime *> Times;
};

} // namespace

static std::map<Label, RowTimes> timesByRow(const PathChanges &Paths,
                                            size_t Rows) {
  std::map<Label, RowTimes> ByRow;
  std::vector<bool> IsOutermost = outermostCalls(Paths.Tree, Rows);
  std::vector<Change> TotalNs(Paths.Nodes.size());
  for (NodeId Node = Paths.Tree.size() - 1; Node != RootNode; --Node) {
    const PathChange &Own = Paths.Nodes[Node];
    RowTimes &Sum = ByRow[Paths.rowOf(Node)];
    Sum.UnplacedNs += Own.UnplacedNs;
    (TotalNs[Node] += Own.OwnNs) += Own.UnplacedNs;
    for (const SiteChange &One : Own.Sites)
      if (One.Where.Place->Kind == SiteKind::LibraryCall)
        Sum.Calls[One.Where.Place->Symbol] += One.Count;
    for (const LibraryTime &One : Own.Libraries) {
      Sum.Times.push_back(&One);
      Sum.LibraryNs += One.Ns;
      Sum.Variance += One.Variance;
      TotalNs[Node] += One.Ns;
      Sum.IsInOneCallee &= !Sum.Steepest || Sum.Steepest->Where.Place->Symbol ==
                                                One.Where.Place->Symbol;
      if (!Sum.Steepest || One.Ns.rise() > Sum.Steepest->Ns.rise())
        Sum.Steepest = &One;
    }
    TotalNs[Paths.parentOf(Node)] += TotalNs[Node];
    if (IsOutermost[Node])
      Sum.TotalNs += TotalNs[Node];
  }
  ByRow[NoLabel].TotalNs = TotalNs[RootNode];
  return ByRow;
}

/// The least time in the library functions that only the new side calls. The
/// counts prove that the base had none there, so its samples are not needed.
/// Zero if another's calls have fallen, as the new ones may have replaced them.
static uint64_t timeOfNewCalls(const RowTimes &Own, uint64_t PeriodNs) {
  if (any_of(Own.Calls, [](const auto &One) {
        return One.second.New < One.second.Base / 2;
      }))
    return 0;
  uint64_t Ns = 0;
  uint64_t Variance = 0;
  for (const LibraryTime *One : Own.Times) {
    Change Calls = Own.Calls.lookup(One->Where.Place->Symbol);
    if (Calls.New && !Calls.Base) {
      Ns += One->Ns.New;
      Variance += One->Variance.New;
    }
  }
  return lessOrZero(Ns, Margin{Variance, PeriodNs}.errorNs());
}

std::vector<LibraryGrowth> findLibraryGrowth(const PathChanges &Paths,
                                             size_t Rows, double Slowdown,
                                             Evidence Needed) {
  assert(Slowdown >= 1 && "a faster machine accuses nothing");
  std::map<Label, RowTimes> ByRow = timesByRow(Paths, Rows);
  auto AtBaseSpeed = [&](const Change &Ns) {
    return Change{{Ns.Base, wholePartOf(double(Ns.New) / Slowdown)}};
  };
  Change AllLibraryNs;
  for (const RowTimes &Own : make_second_range(ByRow))
    AllLibraryNs += Own.LibraryNs;
  uint64_t Least =
      std::max(LeastLibraryNs, ByRow[NoLabel].TotalNs.Base / LeastPartDivisor);

  std::vector<LibraryGrowth> Found;
  for (const auto &[Row, Own] : ByRow) {
    auto ErrorNs = [&, &Own = Own](bool IsNew) {
      return Margin{Own.Variance[IsNew], Paths.PeriodNs}.errorNs();
    };
    // The most that the base can have had, and the least that the new side has.
    Change Sure =
        AtBaseSpeed({{Own.LibraryNs.Base + ErrorNs(false) +
                          Own.UnplacedNs.Base + Paths.NotSampledInBaseNs,
                      lessOrZero(Own.LibraryNs.New, ErrorNs(true))}});
    if (Needed == Evidence::Likely)
      Sure.Base = Own.LibraryNs.Base;
    if (Change OfNew = AtBaseSpeed({{0, timeOfNewCalls(Own, Paths.PeriodNs)}});
        OfNew.New >= Least)
      Sure = OfNew;
    if ((Needed == Evidence::Certain && Sure.rise() < Least) ||
        double(Sure.New) <= SeveralFold * double(Sure.Base))
      continue;
    // The calls may have come from another function, or have replaced code.
    Change TotalNs = AtBaseSpeed(Own.TotalNs);
    if (std::min(AtBaseSpeed(AllLibraryNs).rise(), TotalNs.rise()) >=
        Sure.rise() / 2)
      Found.push_back({Row, Own.Steepest->Where, Own.LibraryNs, TotalNs,
                       Own.IsInOneCallee});
  }
  rankBy(Found, [](const LibraryGrowth &One) { return One.Ns.rise(); });
  return Found;
}

} // namespace ppprofiler
