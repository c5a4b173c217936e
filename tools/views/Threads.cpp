// How long each thread or pool of threads ran and waited, and what it waited
// in.

#include "views/Views.h"

#include "analysis/SpotTotals.h"
#include "support/Ranking.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

namespace {

struct Group {
  std::string Title;
  std::vector<size_t> Threads;
  uint64_t Count = 0;
  uint64_t CpuNs = 0;
  std::optional<Thread::Absence> Away = Thread::Absence{0, 0};

  void add(size_t Index, const Thread &More) {
    Threads.push_back(Index);
    Count += More.Count;
    CpuNs += More.CpuNs;
    if (Away && More.Away)
      Away = {Away->RunnableNs + More.Away->RunnableNs,
              Away->BlockedNs + More.Away->BlockedNs};
    else
      Away.reset();
  }
};

} // namespace

/// A pool's threads have one name but for its number, and start the same way.
static std::string poolOf(const Profile &Source, const Thread &Running) {
  std::string Name =
      StringRef(Running.Name).rtrim("0123456789").rtrim(" -_:#/").str();
  if (Running.IsMain)
    return Name + " (main)";
  const CallTree &Tree = Running.Tree;
  for (const CallNode &Node : drop_begin(Tree.Nodes))
    if (NameParts First(Source.Functions[Node.Callee]);
        !First.IsPlumbing && !First.isStandardLibrary())
      return Name + " in " + First.shortName();
  return Name;
}

static std::vector<Group> groupsOf(const View &Shown, size_t MostRows) {
  const Profile &Source = Shown.profile();
  // With more threads than lines, they are pooled. So are the main threads of
  // several processes.
  bool Pools = Shown.threads().size() > MostRows;
  std::vector<Group> Groups;
  StringMap<size_t> ByPool;
  for (size_t Index : Shown.threads()) {
    const Thread &Running = Source.Threads[Index];
    std::string Title = Pools ? poolOf(Source, Running) : Running.title();
    size_t Place = Pools
                       ? ByPool.try_emplace(Title, Groups.size()).first->second
                       : Groups.size();
    if (Place == Groups.size())
      Groups.emplace_back().Title = Title;
    Groups[Place].add(Index, Running);
  }
  for (Group &Own : Groups)
    if (Pools && Own.Count > 1)
      Own.Title = formatCount(Own.Count) + " x " + Own.Title;
  rankBy(Groups, [](const Group &Own) { return Own.CpuNs; });
  return Groups;
}

std::string placeOfWaiting(const View &Shown, ArrayRef<size_t> Threads) {
  Group Own;
  for (size_t Index : Threads)
    Own.add(Index, Shown.profile().Threads[Index]);
  CallTree Tree = Shown.treeOf(Own.Threads);
  uint64_t WaitNs = Tree.sum(Metric::Wait);
  if (WaitNs <= Tree.sum(Metric::Time) / 100)
    return {};
  std::vector<Totals> Figures = totalsByLabel(Tree, Shown.rows().size());
  // Code that only computes waits too, for a core.
  uint64_t RunnableNs = Own.Away ? Own.Away->RunnableNs : 0;
  std::map<std::string, uint64_t> ByCall;
  for (const SpotTotals &Spot : totalsBySpot(Shown, Tree))
    if (auto Names = libraryNamesOf(Shown, *Spot.Place); !Names.empty())
      ByCall[Shown.rows()[Spot.Holder].Name + " > " + join(Names, " > ")] +=
          lessOrZero(Spot.Figures.WaitNs,
                     shareOf(RunnableNs, Spot.Figures.figureOf(Metric::Cpu),
                             Own.CpuNs));
  auto Longest = max_element(ByCall, less_second());
  uint64_t AsleepNs = Own.Away ? Own.Away->BlockedNs : WaitNs;
  if (Longest != ByCall.end() && Longest->second > AsleepNs / 4 &&
      AsleepNs > WaitNs / 10)
    return Longest->first + ", ~" + formatDuration(Longest->second);
  auto Most = max_element(Figures, [](const Totals &A, const Totals &B) {
    return A.self(Metric::Wait) < B.self(Metric::Wait);
  });
  return Shown.rows()[Most - Figures.begin()].Name + ", " +
         figureText(Metric::Wait, Most->self(Metric::Wait), Most->SelfSampled);
}

static std::string textOf(std::optional<uint64_t> Figure,
                          Unit In = Unit::Nanoseconds) {
  return Figure ? formatFigure(In, *Figure) : "?";
}

static void printProcesses(Screen &Out, const Profile &Source,
                           size_t MostRows) {
  std::vector<const Process *> Ranked;
  Ranked.reserve(Source.Processes.size());
  for (const Process &Subject : Source.Processes)
    Ranked.push_back(&Subject);
  rankBy(Ranked, [](const Process *Subject) { return Subject->CpuNs; });
  Table Lines{{"wall"},
              {"user"},
              {"system"},
              {"peak memory", Table::Extra},
              {"process", Table::Name}};
  for (const Process *Own : ArrayRef(Ranked).take_front(MostRows))
    Lines.add(
        {formatDuration(Own->WallNs),
         Own->SystemNs ? formatDuration(lessOrZero(Own->CpuNs, *Own->SystemNs))
                       : "?",
         textOf(Own->SystemNs), textOf(Own->PeakResidentBytes, Unit::Bytes),
         Own->title() +
             (Own->Rank ? ", rank " + std::to_string(*Own->Rank) : "")});
  Out.endLine();
  Lines.print(Out);
  if (Ranked.size() > MostRows)
    Out.line(countOf(Ranked.size() - MostRows, "more process") +
                 " (--limit=N).",
             Style::Faint);
}

void printThreads(Screen &Out, const View &Shown, size_t MostRows) {
  printHeader(Out, Shown);
  std::vector<Group> Groups = groupsOf(Shown, MostRows);
  Table Lines{{"running"},
              {"runnable"},
              {"blocked"},
              {"thread", Table::Name},
              {"waited most in", Table::Remark}};
  bool IsWhole = true;
  for (const Group &Own : ArrayRef(Groups).take_front(MostRows)) {
    IsWhole &= Own.Away.has_value();
    Lines.add({Own.CpuNs ? formatDuration(Own.CpuNs) : "?",
               Own.Away ? formatDuration(Own.Away->RunnableNs) : "?",
               Own.Away ? formatDuration(Own.Away->BlockedNs) : "?", Own.Title,
               placeOfWaiting(Shown, Own.Threads)});
  }
  Out.endLine();
  Lines.print(Out);
  if (Groups.size() > MostRows)
    Out.line(countOf(Groups.size() - MostRows, "more row") + " (--limit=N).",
             Style::Faint);
  Out.paragraph("Runnable: waiting for a free CPU. Blocked: asleep, as in I/O "
                "or on a lock.",
                Style::Faint);
  if (!IsWhole)
    Out.paragraph("? means not recorded: the process crashed or was killed, "
                  "ran in a sandbox or on Windows, had no schedstat in /proc, "
                  "or was built by an earlier PPProfiler.",
                  Style::Faint);
  if (Shown.profile().Processes.size() > 1)
    printProcesses(Out, Shown.profile(), MostRows);
}

} // namespace ppprofiler
