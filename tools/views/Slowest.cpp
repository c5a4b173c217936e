// Why a call was slow, and what the other threads did meanwhile.

#include "views/Views.h"

#include "analysis/SlowCalls.h"
#include "support/Text.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

static void printSubject(Screen &Out, const View &Shown) {
  std::vector<Label> Subjects = Shown.subjectRows();
  const Row &First = Shown.rows()[Subjects.front()];
  std::string Place = locationOf(*First.Source);
  if (Subjects.size() > 1)
    Out.title(First.Name, " and " +
                              countOf(Subjects.size() - 1, "more function") +
                              " of that name");
  else
    Out.title(First.Name, Place.empty() ? "" : "  " + Place);
}

static std::string spreadText(const Distribution &Spread, bool IsRounded) {
  std::string Mark = IsRounded ? "~" : "";
  return "median " + Mark + formatDuration(Spread.MedianNs) +
         ", 99th percentile " + Mark + formatDuration(Spread.P99Ns) +
         ", maximum " + formatDuration(Spread.MaximumNs);
}

static void printTimedCalls(Screen &Out, const View &Shown) {
  uint64_t Calls = 0;
  for (const Thread &Running : Shown.profile().Threads)
    for (NodeId Node = 1; Node < Running.Tree.size(); ++Node)
      if (Shown.isSubject(Running.Tree.Nodes[Node].Callee))
        Calls += Running.Tree.calls(Node);
  Distribution Spread = timedCalls(Shown);
  std::string Counted = countOf(Calls, "call") + ", ";
  if (!Shown.profile().hasCounts())
    Out.paragraph(spanText(Shown.profile()));
  else if (Spread.Calls)
    Out.paragraph(Counted + formatCount(Spread.Calls) +
                  " timed exactly: " + spreadText(Spread, true));
  else
    Out.line(Counted + "none timed exactly");
}

static void printHowToMakeRegion(Screen &Out) {
  Out.paragraph("To see the slowest calls one by one, run the program again "
                "with PPPROFILER_MODE=trace. Or mark the function as a region, "
                "because every profile keeps a region's slowest calls: include "
                "<ppprofiler.h>, call ppprofiler_region_begin(\"NAME\") at the "
                "function's start, and pass --function=NAME.",
                Style::Faint);
}

/// For each node of Breakdown, its mean total time in the calls that are not
/// among the slowest; empty if there are none.
static std::vector<uint64_t> usualNs(const CallTree &Breakdown,
                                     const SlowCalls &Found) {
  uint64_t Calls = Found.Spread.Calls - Found.Slowest.size();
  if (!Calls)
    return {};
  CallTree Usual = Found.AllCalls;
  for (const SlowCall &Slow : Found.Slowest)
    Usual = growthSince(Slow.Breakdown, Usual);
  TreeMerger Both;
  std::vector<NodeId> OfUsual = Both.addPaths(Usual);
  std::vector<uint64_t> TotalNs = Usual.totals(Metric::Time);
  std::vector<uint64_t> SumNs(Usual.size() + Breakdown.size());
  for (auto [Place, Ns] : zip(OfUsual, TotalNs))
    SumNs[Place] = Ns;
  std::vector<uint64_t> MeanNs;
  for (NodeId Place : Both.addPaths(Breakdown))
    MeanNs.push_back(SumNs[Place] / Calls);
  return MeanNs;
}

static void printBreakdown(Screen &Out, const View &Shown, const SlowCall &Slow,
                           const SlowCalls &Found, double MinPercent) {
  constexpr size_t MostLines = 8;
  const CallTree &Tree = Slow.Breakdown;
  std::vector<uint64_t> TotalNs = Tree.totals(Metric::Time);
  std::vector<uint64_t> UsualNs = usualNs(Tree, Found);
  std::vector<OutlineLine> Lines = hotPaths(
      Tree, TotalNs, MostLines, percentOf(MinPercent, TotalNs[RootNode]));
  Table Paths{{"   total"},
              {"usually"},
              {"self"},
              {"calls"},
              {"inside the call", Table::Name},
              {"", Table::Remark}};
  std::vector<Cell> Names = outlineCells(Out, Shown, Tree, Lines);
  for (auto [Line, Name] : zip(Lines, Names)) {
    const CallNode &Node = Tree.Nodes[Line.Last];
    uint64_t SelfNs = Tree.self(Metric::Time, Line.Last);
    if (SelfNs > TotalNs[RootNode] / 2)
      Name.Look = Style::Hot;
    Paths.add({formatDuration(TotalNs[Line.Last]),
               UsualNs.empty() || !UsualNs[Line.Last]
                   ? "-"
                   : formatDuration(UsualNs[Line.Last]),
               {formatDuration(SelfNs), Name.Look},
               formatCount(Tree.calls(Line.Last)),
               Name,
               {locationOf(*Shown.rows()[Node.Callee].Source), Style::Faint}});
  }
  Paths.print(Out);
}

static void printSuspect(Screen &Out, const View &Shown, const SlowCall &Slow) {
  const Meanwhile &First = Slow.Others.front();
  uint64_t EndNs = Slow.StartNs + Slow.DurationNs;

  std::string When =
      First.SuspectEndNs <= EndNs
          ? formatDuration(EndNs - First.SuspectEndNs) + " earlier"
          : formatDuration(First.SuspectEndNs - EndNs) + " later";
  Out.paragraph("  It may have waited for " + Shown.rows()[First.Suspect].Name +
                    ", which ended " + When + ".",
                Style::Warning);
}

namespace {

/// Threads of one name that spent most time in the same place.
struct Activity {
  const Meanwhile *First;
  std::vector<OutlineLine> Lines;
  uint64_t Threads = 1;
};

} // namespace

static std::vector<Activity> activitiesOf(const View &Shown,
                                          const SlowCall &Slow) {
  constexpr size_t LinesOfSuspect = 3;
  std::vector<Activity> Activities;
  std::map<std::pair<StringRef, Label>, size_t> Index;
  for (const Meanwhile &Other : Slow.Others) {
    bool IsSuspect = Activities.empty() && Slow.hasSuspect();
    std::vector<uint64_t> TotalNs = Other.Tree.totals(Metric::Time);
    std::vector<OutlineLine> Lines =
        hotPaths(Other.Tree, TotalNs, IsSuspect ? LinesOfSuspect : 1,
                 IsSuspect ? Other.SuspectOverlapNs / 10 : 0);
    if (Lines.empty())
      continue;
    Label Place =
        IsSuspect ? NoLabel : Other.Tree.Nodes[Lines.front().Last].Callee;
    auto [Slot, IsNew] = Index.try_emplace(
        {Shown.profile().Threads[Other.Thread].Name, Place}, Activities.size());
    if (IsNew)
      Activities.push_back({&Other, std::move(Lines)});
    else
      ++Activities[Slot->second].Threads;
  }
  return Activities;
}

static void printMeanwhile(Screen &Out, const View &Shown,
                           const SlowCall &Slow) {
  constexpr size_t MostListed = 6;
  std::vector<Activity> Activities = activitiesOf(Shown, Slow);
  if (Activities.empty())
    return;
  Table Paths{
      {"    time"}, {"meanwhile", Table::Name}, {"thread", Table::Remark}};
  for (const auto &[Other, Lines, Threads] :
       ArrayRef(Activities).take_front(MostListed)) {
    const Thread &Running = Shown.profile().Threads[Other->Thread];
    std::string Title =
        Threads == 1 ? Running.title()
                     : Running.Name + " (" + countOf(Threads, "thread") + ")";
    std::vector<uint64_t> TotalNs = Other->Tree.totals(Metric::Time);
    std::vector<Cell> Names = outlineCells(Out, Shown, Other->Tree, Lines);
    for (auto [Line, Name] : zip(Lines, Names))
      Paths.add(
          {formatDuration(TotalNs[Line.Last]), Name, std::exchange(Title, {})});
  }
  Paths.print(Out);
  if (Activities.size() > MostListed)
    Out.line("  and " + formatCount(Activities.size() - MostListed) + " more",
             Style::Faint);
  if (Slow.hasSuspect())
    printSuspect(Out, Shown, Slow);
}

static void printSlowCall(Screen &Out, const View &Shown, const SlowCall &Slow,
                          size_t Rank) {
  Out.endLine();
  Out.write("#" + std::to_string(Rank) + "  " +
                formatDuration(Slow.DurationNs) +
                (Slow.HasExit ? "" : " and still running"),
            Style::Strong);
  std::string Text = "  at " + formatDuration(Slow.StartNs) + ", ";
  Text += Slow.HasEntry ? "call " + formatCount(Slow.Ordinal) + " of "
                        : "begun before the trace, in ";
  Out.line(Text + Shown.profile().Threads[Slow.Thread].title());
}

void printSlowest(Screen &Out, const Timeline &Source, const View &Shown,
                  const ListOptions &Options) {
  printWarnings(Out, Shown.profile().Warnings);
  printSubject(Out, Shown);
  if (Source.Traces.empty()) {
    printTimedCalls(Out, Shown);
    if (any_of(Shown.subjectRows(),
               [&](Label Own) { return Shown.rows()[Own].Source->IsRegion; }))
      printSlowInstances(Out, Shown, Options);
    else
      printHowToMakeRegion(Out);
    return;
  }
  SlowCalls Found = findSlowCalls(Source, Shown, Options.MostRows);
  if (!Found.Spread.Calls) {
    Out.line("It has no calls in this part of the trace.");
    return;
  }
  Out.paragraph(countOf(Found.Spread.Calls, "call") + ": " +
                spreadText(Found.Spread, false));
  for (auto [Index, Slow] : enumerate(Found.Slowest)) {
    printSlowCall(Out, Shown, Slow, Index + 1);
    printBreakdown(Out, Shown, Slow, Found, Options.MinPercent);
    printMeanwhile(Out, Shown, Slow);
  }
  if (Found.Slowest.empty() || !Options.Arguments)
    return;
  const SlowCall &Worst = Found.Slowest.front();
  uint64_t MarginNs = Worst.DurationNs / 4;
  uint64_t FromUs = lessOrZero(Worst.StartNs, MarginNs) / 1000;
  uint64_t ToUs = (Worst.StartNs + Worst.DurationNs + MarginNs) / 1000 + 1;
  Out.endLine();
  Out.write("Next: ", Style::Faint);
  Out.line("ppprofiler export --format=chrome --from=" +
           std::to_string(FromUs) + "us --to=" + std::to_string(ToUs) +
           "us -o slow.json" + *Options.Arguments);
}

} // namespace ppprofiler
