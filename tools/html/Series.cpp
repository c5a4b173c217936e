#include "html/Series.h"

#include "analysis/Neighbours.h"
#include "html/Figures.h"
#include "support/Text.h"
#include "views/Views.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"
#include <map>
#include <numeric>

using namespace llvm;

namespace ppprofiler {

std::vector<Series> seriesOf(const View &Shown, const Runs *Compared) {
  constexpr size_t MostListed = 64;
  const Profile &Source = Shown.profile();
  // Ids differ from run to run, and a long list is no help.
  bool ByName = Compared || Source.Threads.size() > MostListed;
  std::vector<Series> All;
  StringSet<> Titles;
  std::map<std::tuple<std::string, bool, bool>, size_t> Index;
  for (bool IsWaiting : {false, true}) {
    for (size_t Own : IsWaiting ? Shown.waitingThreads() : Shown.threads()) {
      const Thread &Running = Source.Threads[Own];
      std::string Title = Running.title();
      if (ByName)
        Title = Running.IsMain ? "main" : "threads named " + Running.Name;
      if (Titles.size() < MostListed)
        Titles.insert(Title);
      if (!Titles.contains(Title))
        Title = "other threads";
      bool IsNew = !Compared || Compared->isNew(Compared->runOf(Running));
      auto [Slot, IsFirst] =
          Index.try_emplace({Title, IsNew, IsWaiting}, All.size());
      if (IsFirst)
        All.push_back({Title, IsNew, IsWaiting, {}});
      All[Slot->second].Threads.push_back(Own);
    }
  }
  return All;
}

/// For each node, the greatest share that it has of any metric, with all below
/// it. No node has more than its parent.
static std::vector<double> greatestShares(const CallTree &Tree) {
  std::vector<double> Shares(Tree.size());
  for (Metric Which : Tree.metrics()) {
    std::vector<uint64_t> Totals = Tree.totals(Which);
    double Whole = std::max<double>(Totals[RootNode], 1);
    for (auto [Share, Total] : zip(Shares, Totals))
      Share = std::max(Share, double(Total) / Whole);
  }
  return Shares;
}

static CallTree pruned(const CallTree &Tree, function_ref<bool(NodeId)> IsKept,
                       Label SmallPaths) {
  TreeMerger Merged;
  std::vector<NodeId> Places(Tree.size(), RootNode);
  for (NodeId Index = 1; Index < Tree.size(); ++Index) {
    const CallNode &Node = Tree.Nodes[Index];
    NodeId Above = Places[Node.Parent];
    Places[Index] =
        Merged[Above].Callee == SmallPaths
            ? Above
            : Merged.child(Above, IsKept(Index) ? Node.Callee : SmallPaths);
    Merged.absorb(Places[Index], Tree, Index);
  }
  return Merged.take();
}

/// A path stays in all trees or in none, so that they can still be compared.
static void keepLargest(MutableArrayRef<CallTree> Trees, size_t MostPaths,
                        Label SmallPaths) {
  TreeMerger Merged;
  std::vector<std::vector<NodeId>> Places;
  for (const CallTree &Tree : Trees) {
    Places.push_back(Merged.addPaths(Tree));
    for (NodeId Node = 1; Node < Tree.size(); ++Node)
      Merged.absorb(Places.back()[Node], Tree, Node);
  }
  std::vector<double> Shares = greatestShares(Merged.take());
  std::vector<uint32_t> Holders(Shares.size());
  for (ArrayRef<NodeId> OfTree : Places)
    for (NodeId Place : OfTree.drop_front())
      ++Holders[Place];

  // Among equals a parent comes first, as it does in a tree.
  std::vector<NodeId> Ranked(Shares.size());
  std::iota(Ranked.begin(), Ranked.end(), RootNode);
  std::sort(Ranked.begin(), Ranked.end(), [&](NodeId A, NodeId B) {
    return std::pair(Shares[B], A) < std::pair(Shares[A], B);
  });
  std::vector<bool> IsKept(Shares.size());
  for (NodeId Node : Ranked) {
    if (Holders[Node] > MostPaths)
      break;
    MostPaths -= Holders[Node];
    IsKept[Node] = true;
  }
  for (size_t Own = 0; Own < Trees.size(); ++Own)
    Trees[Own] = pruned(
        Trees[Own], [&](NodeId Node) { return IsKept[Places[Own][Node]]; },
        SmallPaths);
}

/// Writes the paths of all trees as one, depth first, and returns the number
/// there of each tree's nodes.
static std::vector<std::vector<NodeId>> writePaths(PageData &Data,
                                                   ArrayRef<CallTree> Trees) {
  TreeMerger Merged;
  std::vector<std::vector<NodeId>> Places;
  for (const CallTree &Tree : Trees)
    Places.push_back(Merged.addPaths(Tree));
  CallTree Union = Merged.take();

  std::vector<NodeId> Numbers(Union.size());
  std::vector<std::pair<uint32_t, Label>> Visits;
  uint32_t Depth = 0;
  ChildIndex(Union).walk(
      [&](NodeId Node) {
        Visits.emplace_back(++Depth, Union.Nodes[Node].Callee);
        Numbers[Node] = Visits.size();
        return true;
      },
      [&](NodeId) { --Depth; });
  Data.Json.attributeObject("paths", [&] {
    Data.list(
        "depths", Visits.size(), [&](size_t At) { return Visits[At].first; },
        PageData::Packing::Differences);
    Data.list("functions", Visits.size(),
              [&](size_t At) { return Visits[At].second; });
  });
  for (std::vector<NodeId> &OfTree : Places)
    for (NodeId &Place : OfTree)
      Place = Numbers[Place];
  return Places;
}

static void writeNodes(PageData &Data, MetricSet Metrics, const CallTree &Tree,
                       ArrayRef<NodeId> Places) {
  FigureWriter Write{Data, Metrics, Tree.size()};
  Write.places([&](size_t At) { return Places[At]; });
  Write.figures("self",
                [&](Metric Which, size_t At) { return Tree.self(Which, At); });
  Write.sampled("selfSampled", [&](size_t At) {
    const CallNode &Own = Tree.Nodes[At];
    return Own.hasEstimatedCounts() ? Own.TotalSampled : Own.SelfSampled;
  });
  Write.sampled("totalSampled",
                [&](size_t At) { return Tree.Nodes[At].TotalSampled; });
  Write.margins("selfMargins",
                [&](size_t At) { return Tree.Nodes[At].Chance; });
}

static void writeWholeThreads(json::OStream &Json, const Profile &Source,
                              ArrayRef<size_t> Threads) {
  uint64_t Count = 0;
  uint64_t Calls = 0;
  uint64_t WallNs = 0;
  uint64_t CpuNs = 0;
  bool HasCpu = true;
  bool HasAbsence = true;
  Thread::Absence Away = {0, 0};
  for (size_t Own : Threads) {
    const Thread &Running = Source.Threads[Own];
    Count += Running.Count;
    Calls += Running.Tree.sum(Metric::Calls);
    WallNs += Running.totalNs();
    CpuNs += Running.CpuNs;
    HasCpu &= Running.CpuNs != 0;
    HasAbsence &= Running.Away.has_value();
    if (Running.Away) {
      Away.RunnableNs += Running.Away->RunnableNs;
      Away.BlockedNs += Running.Away->BlockedNs;
    }
  }
  Json.attribute("count", Count);
  Json.attribute("calls", Calls);
  Json.attribute("wallNs", WallNs);
  Json.attribute("cpuNs", CpuNs);
  Json.attribute("hasCpu", HasCpu);
  Json.attribute("runnableNs", Away.RunnableNs);
  Json.attribute("blockedNs", Away.BlockedNs);
  Json.attribute("hasAbsence", HasAbsence);
}

bool writeSeries(PageData &Data, const View &Shown, ArrayRef<Series> All,
                 MutableArrayRef<CallTree> Trees, size_t MostPaths,
                 Label SmallPaths) {
  size_t Paths = 0;
  for (const CallTree &Tree : Trees)
    Paths += Tree.size() - 1;
  if (Paths > MostPaths) {
    keepLargest(Trees, MostPaths, SmallPaths);
    Data.Warnings.push_back(
        "the page keeps the largest " + formatCount(MostPaths) + " of " +
        countOf(Paths, "call path") +
        " (--max-paths); its graphs add up the rest as \"(small paths)\", and "
        "its tables are complete");
  }

  std::vector<std::vector<NodeId>> Places = writePaths(Data, Trees);
  MetricSet Metrics = Shown.profile().metrics();
  json::OStream &Json = Data.Json;
  Json.attributeArray("series", [&] {
    for (size_t Own = 0; Own < All.size(); ++Own)
      Json.object([&] {
        Json.attribute("title", printable(All[Own].Title));
        Json.attribute("isNew", All[Own].IsNew);
        writeWholeThreads(Json, Shown.profile(), All[Own].Threads);
        Data.optionalText("waitedIn", placeOfWaiting(Shown, All[Own].Threads));
        Json.attributeObject("nodes", [&] {
          writeNodes(Data, Metrics, Trees[Own], Places[Own]);
        });
      });
  });
  return Paths > MostPaths;
}

/// Of functions or of edges, by their numbers in the page.
using NumberedTotals = std::vector<std::pair<size_t, Totals>>;

static NumberedTotals functionsOf(const CallTree &Tree, size_t Labels) {
  std::vector<bool> IsThere(Labels);
  for (const CallNode &Node : drop_begin(Tree.Nodes))
    IsThere[Node.Callee] = true;
  NumberedTotals Present;
  for (auto [Own, Sum] : enumerate(totalsByLabel(Tree, Labels)))
    if (IsThere[Own])
      Present.emplace_back(Own, Sum);
  return Present;
}

static void writeTotals(PageData &Data, MetricSet Metrics,
                        const NumberedTotals &Sums) {
  FigureWriter Write{Data, Metrics, Sums.size()};
  Write.places([&](size_t At) { return Sums[At].first; });
  Write.figures("self", [&](Metric Which, size_t At) {
    return Sums[At].second.self(Which);
  });
  Write.figures("total", [&](Metric Which, size_t At) {
    return Sums[At].second.total(Which);
  });
  Write.sampled("selfSampled",
                [&](size_t At) { return Sums[At].second.SelfSampled; });
  Write.sampled("totalSampled",
                [&](size_t At) { return Sums[At].second.TotalSampled; });
  Write.margins("selfMargins",
                [&](size_t At) { return Sums[At].second.SelfChance; });
  Write.margins("totalMargins",
                [&](size_t At) { return Sums[At].second.TotalChance; });
}

namespace {

/// The edges of all trees, numbered as they are first seen.
class EdgeList {
public:
  /// What the tree's edges have of their callees, and of their callers.
  std::array<NumberedTotals, 2> add(const CallTree &Tree, size_t Labels) {
    std::array<NumberedTotals, 2> Sides;
    for (Neighbours &Own : neighboursIn(Tree, Labels)) {
      size_t Number =
          Numbers.try_emplace({Own.Caller, Own.Callee}, Numbers.size())
              .first->second;
      Sides[0].emplace_back(Number, std::move(Own.OfCallee));
      Sides[1].emplace_back(Number, std::move(Own.OfCaller));
    }
    return Sides;
  }

  void write(PageData &Data) const {
    auto EndsOf = [&](size_t At) { return Numbers.begin()[At].first; };
    Data.Json.attributeObject("edges", [&] {
      Data.list(
          "callers", Numbers.size(),
          [&](size_t At) {
            return EndsOf(At).first == NoLabel ? 0 : EndsOf(At).first + 1;
          },
          PageData::Packing::Differences);
      Data.list("callees", Numbers.size(),
                [&](size_t At) { return EndsOf(At).second; });
    });
  }

private:
  MapVector<std::pair<Label, Label>, size_t> Numbers;
};

} // namespace

/// Indices of series, all of one side.
using SeriesSet = std::vector<size_t>;

/// Returns the sets that the entries refer to by number.
static std::vector<SeriesSet>
writeMenu(json::OStream &Json, ArrayRef<Series> All, bool IsComparison) {
  std::vector<SeriesSet> Sets;
  auto NumberOf = [&](const SeriesSet &Set) {
    size_t Number = find(Sets, Set) - Sets.begin();
    if (Number == Sets.size())
      Sets.push_back(Set);
    return Number;
  };
  auto WriteEntry = [&](StringRef Id, StringRef Title,
                        function_ref<bool(const Series &)> Includes) {
    std::array<SeriesSet, 2> Sides;
    for (auto [Index, Own] : enumerate(All))
      if (Includes(Own))
        Sides[Own.IsNew].push_back(Index);
    Json.object([&] {
      Json.attribute("id", printable(Id));
      Json.attribute("title", printable(Title));
      Json.attributeArray("sides", [&] {
        for (const SeriesSet &Set : drop_begin(Sides, IsComparison ? 0 : 1))
          Json.value(NumberOf(Set));
      });
    });
  };
  Json.attributeArray("choices", [&] {
    if (any_of(All, [](const Series &Own) { return Own.IsWaiting; }))
      WriteEntry("working", "all but idle ones",
                 [](const Series &Own) { return !Own.IsWaiting; });
    WriteEntry("all", "all", [](const Series &) { return true; });
    StringSet<> Listed;
    for (const Series &First : All)
      if (Listed.insert(First.Title).second)
        WriteEntry(First.Title, First.Title,
                   [&](const Series &Own) { return Own.Title == First.Title; });
  });
  return Sets;
}

void writeChoices(PageData &Data, const View &Shown, ArrayRef<Series> All,
                  ArrayRef<CallTree> Trees, bool IsComparison,
                  function_ref<void(const CallTree &, bool IsNew)> Visit) {
  json::OStream &Json = Data.Json;
  MetricSet Metrics = Shown.profile().metrics();
  size_t Labels = Shown.rows().size();
  EdgeList Edges;
  auto WriteSet = [&](const SeriesSet &Set, const CallTree &Tree) {
    std::array<NumberedTotals, 2> OfEdges = Edges.add(Tree, Labels);
    auto Write = [&](StringRef Key, const NumberedTotals &Sums) {
      Json.attributeObject(Key, [&] { writeTotals(Data, Metrics, Sums); });
    };
    Json.object([&] {
      Json.attribute("series", json::Array(Set));
      Write("functions", functionsOf(Tree, Labels));
      Write("callers", OfEdges[0]);
      Write("callees", OfEdges[1]);
    });
    Visit(Tree, !Set.empty() && All[Set.front()].IsNew);
  };

  std::vector<SeriesSet> Sets = writeMenu(Json, All, IsComparison);
  Json.attributeArray("sets", [&] {
    for (const SeriesSet &Set : Sets) {
      if (Set.size() == 1) {
        WriteSet(Set, Trees[Set.front()]);
        continue;
      }
      std::vector<size_t> Threads;
      for (size_t Own : Set)
        append_range(Threads, All[Own].Threads);
      sort(Threads);
      WriteSet(Set, Shown.treeOf(Threads));
    }
  });
  Edges.write(Data);
}

} // namespace ppprofiler
