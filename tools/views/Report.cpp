// Where the time went, on one screen.

#include "views/Views.h"

#include "analysis/Busiest.h"
#include "support/Ranking.h"
#include "support/Text.h"
#include "views/SiteTable.h"

using namespace llvm;

namespace ppprofiler {
namespace {

/// The rows of a view, ranked.
class Ranking {
public:
  Ranking(const View &Shown, const CallTree &Tree, const ListOptions &Options)
      : Shown(Shown), Options(Options), Which(Shown.metric()),
        Whole(Tree.sum(Which)),
        Figures(totalsByLabel(Tree, Shown.rows().size())),
        Ranked(rankRows(Shown, Figures, Options.Key,
                        percentOf(Options.MinPercent, Whole))) {}

  /// Leaves LinesAfter of the screen free, unless the rows were asked for.
  void print(Screen &Out, size_t LinesAfter) const;
  /// The loops and library calls that make up much of the whole.
  std::vector<SiteTotals> heavySites(const CallTree &Tree, size_t Most) const;
  /// Likewise, the library functions that Sites do not name already.
  std::vector<SpotTotals> heavyLibraryFunctions(const CallTree &Tree,
                                                ArrayRef<SiteTotals> Sites,
                                                size_t Most) const;
  /// The command that answers the question that the rows raise.
  std::string nextCommand(ArrayRef<SiteTotals> Heavy) const;

private:
  std::vector<Cell> cellsOf(Label Index, bool IsNarrow) const;
  /// The least figure that is much of the whole.
  uint64_t leastHeavy() const {
    constexpr double LeastPercent = 2;
    return std::max<uint64_t>(
        percentOf(std::max(Options.MinPercent, LeastPercent), Whole), 1);
  }

  const View &Shown;
  const ListOptions &Options;
  Metric Which;
  bool HasCounts = Shown.profile().hasCounts();
  uint64_t Whole;
  std::vector<Totals> Figures;
  std::vector<Label> Ranked;
};

} // namespace

std::vector<Cell> Ranking::cellsOf(Label Index, bool IsNarrow) const {
  const Totals &Own = Figures[Index];
  const Row &Subject = Shown.rows()[Index];
  uint64_t Self = Own.self(Which);
  uint64_t Total = Own.total(Which);
  Style Look = Self && Self >= Whole / 10 ? Style::Hot : Style::Plain;
  std::string Longest = Which == Metric::Time ? "-" : "";
  // Untimed calls may have been longer.
  if (Own.LongestNs && Which == Metric::Time)
    Longest = (Own.TotalSampled.contains(Which) ? ">" : "") +
              formatDuration(Own.LongestNs);
  std::vector<Cell> Cells{
      {formatPercent(Self, Whole, errorOf(Which, Own.SelfChance)), Look},
      {selfText(Which, Own), Look},
      totalText(Which, Own),
      IsNarrow ? roundedCount(Own.calls()) : formatCount(Own.calls()),
      Own.calls() ? figureText(Which, Total / Own.calls(), Own.TotalSampled, 0,
                               errorOf(Which, Own.TotalChance) / Own.calls())
                  : "-",
      Longest};
  if (!HasCounts)
    for (Cell &Figure : drop_begin(Cells, 3))
      Figure.Text.clear();
  if (IsNarrow)
    for (Cell &Figure : Cells)
      erase(Figure.Text, ' ');
  Cells.emplace_back(Subject.Name, Look);
  Cells.emplace_back(locationOf(*Subject.Source), Style::Faint);
  return Cells;
}

void Ranking::print(Screen &Out, size_t LinesAfter) const {
  constexpr size_t HeadingAndLegend = 2;
  constexpr size_t LeastRows = 3;
  constexpr size_t MostRows = 25;
  constexpr size_t WideEnoughForDigits = 110;
  size_t Room = Options.MostRows;
  if (!Room)
    Room = std::clamp<size_t>(
        lessOrZero(Out.Height, Out.lines() + HeadingAndLegend + LinesAfter),
        LeastRows, MostRows);

  Table Functions{{"self%", Table::Extra},
                  {"self"},
                  {"total"},
                  {HasCounts ? "calls" : ""},
                  {HasCounts ? "per call" : ""},
                  {Which == Metric::Time && HasCounts ? "longest" : ""},
                  {"function", Table::Name},
                  {"location", Table::Remark}};
  ArrayRef<Label> Top = ArrayRef(Ranked).take_front(Room);
  for (Label Index : Top)
    Functions.add(cellsOf(Index, Out.Width < WideEnoughForDigits));
  Functions.print(Out);

  std::string Legend;
  if (any_of(Top, [&](Label Index) { return Figures[Index].isSampled(Which); }))
    Legend = Which == Metric::Time && HasCounts
                 ? "~ sampled, > at least (not every call was timed). "
                 : "~ sampled. ";
  if (Top.size() < Ranked.size())
    Legend += countOf(Ranked.size() - Top.size(), "more row") + " (--limit=N).";
  if (!Legend.empty())
    Out.paragraph(StringRef(Legend).rtrim(), Style::Faint);
}

std::vector<SiteTotals> Ranking::heavySites(const CallTree &Tree,
                                            size_t Most) const {
  std::vector<SiteTotals> Sites =
      heaviestSites(Shown, totalsBySite(Shown, Tree), Figures, leastHeavy());
  Sites.resize(std::min(Sites.size(), Most));
  // Which of them matter may be a guess, but their order is by what they show.
  rankBy(Sites, [&](const SiteTotals &Own) {
    return std::pair(shownFigureOf(Own, Which), Own.Figures.Work);
  });
  return Sites;
}

std::vector<SpotTotals>
Ranking::heavyLibraryFunctions(const CallTree &Tree, ArrayRef<SiteTotals> Sites,
                               size_t Most) const {
  std::vector<SpotTotals> Functions = heaviestLibraryFunctions(
      Shown, totalsBySpot(Shown, Tree), Sites, leastHeavy());
  Functions.resize(std::min(Functions.size(), Most));
  return Functions;
}

std::string Ranking::nextCommand(ArrayRef<SiteTotals> Heavy) const {
  constexpr uint64_t ManyCalls = 50;
  Label Costliest = NoLabel;
  Label Outlier = NoLabel;
  uint64_t MostSelf = 0;
  uint64_t LongestNs = Whole / 100;
  for (Label Index : Ranked) {
    const Totals &Own = Figures[Index];
    if (Shown.rows()[Index].Source->Symbol.empty())
      continue;
    if (Own.self(Which) > MostSelf) {
      MostSelf = Own.self(Which);
      Costliest = Index;
    }
    // One call of many with a fifth of their time asks why, unless it holds the
    // others.
    if (Which == Metric::Time && Own.calls() >= ManyCalls &&
        Own.LongestNs > std::max(LongestNs, Own.total(Which) / 5) &&
        !Own.IsRecursive) {
      LongestNs = Own.LongestNs;
      Outlier = Index;
    }
  }
  if (Outlier != NoLabel)
    return "slowest --function=" + shellWord(Shown.rows()[Outlier].Name);
  if (Which == Metric::Time)
    if (Label Busiest = busiestBehindWaiter(Shown, Figures); Busiest != NoLabel)
      Costliest = Busiest;
  if (any_of(Heavy,
             [&](const SiteTotals &Own) { return Own.Holder == Costliest; }))
    return "annotate --function=" + shellWord(Shown.rows()[Costliest].Name);
  if (Costliest != NoLabel && Figures[Costliest].calls() > 1)
    return "callers --function=" + shellWord(Shown.rows()[Costliest].Name);
  return "tree";
}

static void printHotPaths(Screen &Out, const View &Shown, const CallTree &Tree,
                          double MinPercent) {
  // What follows the hot paths, apart from the rows of functions.
  constexpr size_t OtherLines = 6;
  constexpr size_t MostLines = 12;
  constexpr double LeastPercent = 2;
  size_t Room = lessOrZero(Out.Height, Out.lines() + OtherLines) * 2 / 5;
  std::vector<uint64_t> Below = Tree.totals(Shown.metric());
  std::vector<OutlineLine> Lines =
      hotPaths(Tree, Below, std::clamp<size_t>(Room, 1, MostLines),
               percentOf(std::max(MinPercent, LeastPercent), Below[RootNode]));
  if (Lines.empty())
    return;
  Table Paths{{"total%"}, {"total"}, {"hot path", Table::Name}};
  std::vector<Cell> Names = outlineCells(Out, Shown, Tree, Lines);
  std::vector<Margin> Margins = totalMargins(Tree);
  for (auto [Line, Name] : zip(Lines, Names)) {
    uint64_t Error = errorOf(Shown.metric(), Margins[Line.Last]);
    Paths.add({formatPercent(Below[Line.Last], Below[RootNode], Error),
               figureText(Shown.metric(), Below[Line.Last],
                          Tree.Nodes[Line.Last].TotalSampled, 0, Error),
               std::move(Name)});
  }
  Paths.print(Out);
  Out.endLine();
}

static bool hasNothing(const CallTree &Tree) {
  return !Tree.sum(Metric::Calls) && !Tree.sum(Metric::Time);
}

/// Those of a table of so many rows, with its heading and the space above.
static size_t linesOfTable(size_t Rows) { return Rows ? Rows + 2 : 0; }

static constexpr size_t MostLibraryFunctions = 4;

void printReport(Screen &Out, const View &Shown, const ListOptions &Options) {
  printHeader(Out, Shown);
  Out.endLine();
  CallTree Tree = Shown.tree();
  if (hasNothing(Tree)) {
    Out.line("No calls to show.");
    return;
  }
  printHotPaths(Out, Shown, Tree, Options.MinPercent);
  Ranking Functions(Shown, Tree, Options);
  // The least that the functions, the suggestion and the prompt need.
  constexpr size_t OtherLines = 10;
  constexpr size_t MostSites = 5;
  std::vector<SiteTotals> Heavy = Functions.heavySites(
      Tree, std::min(lessOrZero(Out.Height, Out.lines() + OtherLines) / 2,
                     MostSites));
  size_t Room = lessOrZero(Out.Height, Out.lines() + OtherLines +
                                           linesOfTable(Heavy.size()));
  std::vector<SpotTotals> Inside = Functions.heavyLibraryFunctions(
      Tree, Heavy, std::min(Room / 3, MostLibraryFunctions));
  Functions.print(Out, /*LinesAfter=*/2 + linesOfTable(Heavy.size()) +
                           linesOfTable(Inside.size()));
  if (!Heavy.empty()) {
    Out.endLine();
    printSites(Out, Shown, Heavy, "loop or library call", SiteNames::Both);
  }
  if (!Inside.empty()) {
    Out.endLine();
    printLibraryFunctions(Out, Shown, Inside, SiteNames::Both);
  }
  if (!Options.Arguments)
    return;
  Out.write("Next: ", Style::Faint);
  Out.line("ppprofiler " + Functions.nextCommand(Heavy) + *Options.Arguments);
}

void printTop(Screen &Out, const View &Shown, const ListOptions &Options) {
  printHeader(Out, Shown);
  Out.endLine();
  CallTree Tree = Shown.tree();
  Ranking Functions(Shown, Tree, Options);
  // The least that the functions need.
  constexpr size_t OtherLines = 8;
  size_t Room = lessOrZero(Out.Height, Out.lines() + OtherLines);
  std::vector<SpotTotals> Inside = Functions.heavyLibraryFunctions(
      Tree, {}, std::min(Room / 3, MostLibraryFunctions));
  Functions.print(Out, /*LinesAfter=*/1 + linesOfTable(Inside.size()));
  if (!Inside.empty()) {
    Out.endLine();
    printLibraryFunctions(Out, Shown, Inside, SiteNames::Both);
  }
}

} // namespace ppprofiler
