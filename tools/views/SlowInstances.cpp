// Where the time of a region's slowest instances went, from an ordinary
// profile.

#include "model/History.h"
#include "support/Ranking.h"
#include "support/Text.h"
#include "views/SiteTable.h"
#include "views/Views.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

namespace {

struct KeptInstance {
  const Thread *Running;
  const SlowInstance *Instance;
};

} // namespace

/// The slowest first.
static std::vector<KeptInstance> instancesOf(const View &Shown) {
  std::vector<KeptInstance> Found;
  for (size_t Index : Shown.threads()) {
    const Thread &Running = Shown.profile().Threads[Index];
    if (!Running.History)
      continue;
    for (const SlowInstance &Instance : Running.History->Instances) {
      bool IsInFocus = !Shown.hasFocus();
      for (NodeId Node = Instance.Region; Node != RootNode;
           Node = Running.Tree.Nodes[Node].Parent)
        IsInFocus |= Shown.isFocus(Running.Tree.Nodes[Node].Callee);
      if (IsInFocus &&
          Shown.isSubject(Running.Tree.Nodes[Instance.Region].Callee))
        Found.push_back({&Running, &Instance});
    }
  }
  rankBy(Found, [](const KeptInstance &Own) { return Own.Instance->ns(); });
  return Found;
}

/// Its parts as a tree of functions, with the region on top. Time short of a
/// core is the region's own: one sample is too little to spread that by.
static CallTree treeOf(const KeptInstance &Own) {
  const CallTree &Whole = Own.Running->Tree;
  const SlowInstance &Instance = *Own.Instance;
  TreeMerger Merged;
  NodeId Top = Merged.child(RootNode, Whole.Nodes[Instance.Region].Callee);
  auto Add = [&](NodeId Node, uint64_t CpuNs, uint64_t AsleepNs) {
    Merged.edit(Metric::Cpu, Node) += CpuNs;
    Merged.edit(Metric::Time, Node) += CpuNs + AsleepNs;
  };
  Add(Top, 0, Instance.Clocks.RunnableNs);
  format::ThreadClocks Rest = Instance.Clocks;
  for (const SlowInstance::Part &Part : Instance.Parts) {
    SmallVector<Label, 32> Path;
    for (NodeId Node = Part.Node; Node != RootNode && Node != Instance.Region;
         Node = Whole.Nodes[Node].Parent)
      Path.push_back(Whole.Nodes[Node].Callee);
    NodeId Place = Top;
    for (Label Callee : reverse(Path))
      Place = Merged.child(Place, Callee);
    Add(Place, Part.CpuNs, Part.AsleepNs);
    if (Part.IsSampled)
      Merged[Place].SelfSampled.insert(Metric::Time);
    if (Part.Site != NoSite)
      Merged.noteSpot(Place, Part.Site,
                      {Part.CpuNs + Part.AsleepNs, Part.AsleepNs});
    Rest.RanNs = lessOrZero(Rest.RanNs, Part.CpuNs);
    Rest.BlockedNs = lessOrZero(Rest.BlockedNs, Part.AsleepNs);
  }
  if (Rest.RanNs)
    Add(Merged.child(Top, NotSampled), Rest.RanNs, 0);
  if (Rest.BlockedNs)
    Add(Merged.child(Top, WaitingNotPlaced), 0, Rest.BlockedNs);
  return Merged.take();
}

static void printPaths(Screen &Out, const View &Shown, const CallTree &Tree,
                       uint64_t LeastNs) {
  constexpr size_t MostLines = 10;
  std::vector<uint64_t> TotalNs = Tree.totals(Metric::Time);
  std::vector<uint64_t> CpuNs = Tree.totals(Metric::Cpu);
  std::vector<MetricSet> Sampled(Tree.size());
  for (NodeId Node = Tree.size() - 1; Node != RootNode; --Node) {
    Sampled[Node] |= Tree.Nodes[Node].SelfSampled;
    Sampled[Tree.Nodes[Node].Parent] |= Sampled[Node];
  }
  std::vector<OutlineLine> Lines = hotPaths(Tree, TotalNs, MostLines, LeastNs);
  Table Paths{{"   total"},
              {"running"},
              {"waiting"},
              {"inside the region", Table::Name},
              {"", Table::Remark}};
  std::vector<Cell> Names = outlineCells(Out, Shown, Tree, Lines);
  for (auto [Line, Name] : zip(Lines, Names)) {
    NodeId Node = Line.Last;
    if (Tree.self(Metric::Time, Node) > TotalNs[RootNode] / 2)
      Name.Look = Style::Hot;
    auto Text = [&](uint64_t Ns, MetricSet Estimated) {
      return Ns ? figureText(Metric::Time, Ns, Estimated) : "-";
    };
    Paths.add({Text(TotalNs[Node], Sampled[Node]),
               Text(CpuNs[Node], Sampled[Node]),
               Text(TotalNs[Node] - CpuNs[Node], {}),
               Name,
               {locationOf(*Shown.rows()[Tree.Nodes[Node].Callee].Source),
                Style::Faint}});
  }
  Paths.print(Out);
}

static void printLibraryCalls(Screen &Out, const View &Shown,
                              const CallTree &Tree, uint64_t LeastNs) {
  constexpr size_t MostLines = 4;
  std::vector<SpotTotals> Calls = totalsBySpot(Shown, Tree);
  erase_if(Calls, [&](const SpotTotals &Own) {
    return Own.Figures.Ns < LeastNs ||
           libraryNamesOf(Shown, *Own.Place).empty();
  });
  if (Calls.empty())
    return;
  rankBy(Calls, [](const SpotTotals &Own) { return Own.Figures.Ns; });
  Table Lines{{"    time"},
              {" asleep"},
              {"library call", Table::Name},
              {"", Table::Remark}};
  for (const SpotTotals &Own : ArrayRef(Calls).take_front(MostLines)) {
    auto Path = libraryNamesOf(Shown, *Own.Place);
    Cell Name(Path.pop_back_val());
    Name.Callers.push_back(Shown.rows()[Own.Holder].Name);
    append_range(Name.Callers, Path);
    Lines.add({formatDuration(Own.Figures.Ns),
               Own.Figures.WaitNs ? formatDuration(Own.Figures.WaitNs) : "-",
               std::move(Name),
               {Own.At.text(), Style::Faint}});
  }
  Lines.print(Out);
}

static TimeSpan spanInRun(const Profile &Source, const KeptInstance &Own) {
  uint64_t ShiftNs = Source.shiftNs(Source.Processes[Own.Running->Owner]);
  // In an interval or a span, an instance may have begun before the start.
  auto FromNs = static_cast<int64_t>(Own.Instance->When.FromNs + ShiftNs);
  return {static_cast<uint64_t>(std::max<int64_t>(FromNs, 0)),
          Own.Instance->When.ToNs + ShiftNs};
}

static void printInstance(Screen &Out, const View &Shown,
                          const KeptInstance &Own, size_t Rank,
                          double MinPercent) {
  const Profile &Source = Shown.profile();
  const Process &Owner = Source.Processes[Own.Running->Owner];
  const SlowInstance &Instance = *Own.Instance;
  Out.endLine();
  Out.write("#" + std::to_string(Rank) + "  " + formatDuration(Instance.ns()),
            Style::Strong);
  Out.line("  at " + momentText(spanInRun(Source, Own).FromNs) + " (" +
           calendarText(Owner.Start.UnixNs + Instance.When.FromNs -
                        Owner.Start.ClockNs) +
           "), in " + Own.Running->title());
  uint64_t LeastNs =
      std::max<uint64_t>(percentOf(MinPercent, Instance.ns()), 1);
  View Rows = Shown.withoutFocus();
  CallTree Tree = Rows.reshape(treeOf(Own));
  printPaths(Out, Rows, Tree, LeastNs);
  printLibraryCalls(Out, Rows, Tree, LeastNs);
  printLockWaits(Out, Rows, Instance.LockWaits, LeastNs);
  if (Instance.Clocks.RunnableNs > Instance.ns() / 10)
    Out.paragraph("  It waited for a free CPU for " +
                      formatDuration(Instance.Clocks.RunnableNs) + ".",
                  Style::Warning);
}

void printSlowInstances(Screen &Out, const View &Shown,
                        const ListOptions &Options) {
  const Profile &Source = Shown.profile();
  std::vector<KeptInstance> Found = instancesOf(Shown);
  if (Found.empty()) {
    bool HasHistory = any_of(Source.Processes, [](const Process &Own) {
      return Own.HistorySinceNs.has_value();
    });
    Out.paragraph(HasHistory
                      ? "No single call of this region was kept. A profile "
                        "keeps a region's 8 slowest calls, and the slowest of "
                        "every ten seconds, if they take 50 us or more."
                      : "This profile has no history. To see the slowest calls "
                        "one by one, run the program again.",
                  Style::Faint);
    return;
  }
  for (auto [Index, Own] :
       enumerate(ArrayRef(Found).take_front(Options.MostRows)))
    printInstance(Out, Shown, Own, Index + 1, Options.MinPercent);

  // What the other threads did meanwhile, if the history still has it.
  const KeptInstance &Worst = Found.front();
  TimeSpan When = spanInRun(Source, Worst);
  if (!Options.Arguments ||
      Worst.Instance->When.FromNs <
          Source.Processes[Worst.Running->Owner].HistorySinceNs)
    return;
  Out.endLine();
  Out.write("Next: ", Style::Faint);
  Out.line("ppprofiler report --from=" + momentText(When.FromNs) +
           " --to=" + momentText(When.ToNs + 999'999) + *Options.Arguments);
}

} // namespace ppprofiler
