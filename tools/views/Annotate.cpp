// A function's source, with its figures beside the lines.

#include "views/Views.h"

#include "analysis/Lines.h"
#include "analysis/SampledLines.h"
#include "analysis/SourceFinder.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include <set>

using namespace llvm;

namespace ppprofiler {
namespace {

using Lines = std::map<SourceLine, LineTotals>;

/// Gives source text only where nothing suggests that it has changed.
class TrustedText {
public:
  explicit TrustedText(SourceFinder &Sources) : Sources(Sources) {}

  /// Empty, with a warning the first time, unless the file is there, unchanged,
  /// and has at least LeastLines.
  ArrayRef<StringRef> linesOf(StringRef Name, uint32_t LeastLines);
  std::vector<std::string> takeWarnings() {
    return std::exchange(Warnings, {});
  }

private:
  SourceFinder &Sources;
  StringSet<> Refused;
  std::vector<std::string> Warnings;
};

/// The figures of a line, its number and its text.
struct Printed {
  enum Column {
    Time,
    Work,
    Runs,
    Calls,
    Iterations,
    Allocations,
    Number,
    Count
  };
  std::array<std::string, Count> Cells;
  std::string Text;
  Style Look = Style::Plain;
};

class Annotation {
public:
  Annotation(const View &Shown, const Totals &Whole, bool IsNarrow)
      : Shown(Shown), Whole(Whole), IsNarrow(IsNarrow) {}

  /// Text is empty where the source is not at hand.
  void addFile(iterator_range<Lines::const_iterator> Counted,
               ArrayRef<StringRef> Text, bool HasStart, bool IsWhole);
  void addHeading(StringRef Text) {
    Rows.push_back({{}, printable(Text), Style::Faint});
  }
  void print(Screen &Out) const;

private:
  Printed figuresOf(const LineTotals &Line) const;

  const View &Shown;
  const Totals &Whole;
  bool IsNarrow;
  /// That of the first column.
  Metric Seen = SpotMetrics.contains(Shown.metric()) ||
                        HeapMetrics.contains(Shown.metric())
                    ? Shown.metric()
                    : Metric::Time;
  std::vector<Printed> Rows{{{describe(Seen).Name.str(), "work", "runs",
                              "calls", "iterations", "allocs", "line"},
                             "",
                             Style::Strong}};
};

} // namespace

ArrayRef<StringRef> TrustedText::linesOf(StringRef Name, uint32_t LeastLines) {
  auto Refuse = [&](const Twine &Warning) {
    Refused.insert(Name);
    Warnings.push_back(Warning.str());
    return ArrayRef<StringRef>();
  };
  if (Refused.contains(Name))
    return {};
  if (Name.empty())
    return Refuse("the profile names no source file");
  const SourceFile &File = Sources.open(Name);
  switch (File.Is) {
  case SourceFile::State::Missing:
  case SourceFile::State::Outside:
    return Refuse(
        Name + " was not found; give the source directory with --source=DIR");
  case SourceFile::State::Unreadable:
    return Refuse(File.Path + ": " + File.Problem);
  case SourceFile::State::Changed:
    return Refuse(File.Path + " was changed after the program was built; "
                              "--trust-source shows it anyway");
  case SourceFile::State::Read:
    break;
  }
  if (File.Lines.size() < LeastLines)
    return Refuse(Name + " has changed: it has no line " + Twine(LeastLines));
  return File.Lines;
}

/// It has what the line does for its text, which the source replaces.
Printed Annotation::figuresOf(const LineTotals &Line) const {
  Printed Result;
  auto Put = [&](Printed::Column Where, uint64_t Count) {
    if (Count)
      Result.Cells[Where] = IsNarrow ? roundedCount(Count) : formatCount(Count);
  };
  uint64_t Calls = 0;
  uint64_t Figure =
      HeapMetrics.contains(Seen) ? Line.Self[Seen] : Line.Seen.figureOf(Seen);
  Margin Chance = Line.Seen.Chance;
  bool IsShared = false;
  std::set<std::string> Names;
  for (const EdgeTotals &Edge : Line.Edges) {
    Calls += Edge.Calls;
    Figure += Edge.Total[Seen];
    Chance += Edge.Chance;
    IsShared |= Edge.Sampled.contains(Metric::Work);
    Names.insert(Shown.rows()[Edge.Callee].Name);
  }
  for (const SiteTotals *Own : Line.Sites) {
    Calls += Own->figureOf(Metric::LibraryCalls);
    if (Own->Place->Kind != SiteKind::Call)
      Names.insert(siteName(Shown, *Own->Place));
  }
  if (Figure)
    Result.Cells[Printed::Time] =
        figureText(Seen, Figure, SpotMetrics, 0, errorOf(Seen, Chance));
  Put(Printed::Work, Line.total(Metric::Work));
  if (IsShared)
    Result.Cells[Printed::Work].insert(0, "~");
  if (Line.Runs)
    Result.Cells[Printed::Runs] =
        IsNarrow ? roundedCount(*Line.Runs) : formatCount(*Line.Runs);
  Put(Printed::Calls, Calls);
  Put(Printed::Iterations, Line.Self[Metric::Iterations]);
  Put(Printed::Allocations, Line.Self[Metric::Allocations]);
  Result.Text = printable(join(Names, ", "));
  if (Line.Spots.empty()
          ? Line.total(Metric::Work) > Whole.total(Metric::Work) / 5
          : Figure > Whole.total(Seen) / 5)
    Result.Look = Style::Hot;
  return Result;
}

/// The line with the brace that closes a function, going by its indentation.
static uint32_t lastLineOf(ArrayRef<StringRef> Text, uint32_t First,
                           uint32_t LastCounted) {
  constexpr size_t MostUncounted = 60;
  size_t Indent = withoutTabs(Text[First - 1]).find_first_not_of(' ');
  size_t End = std::min(Text.size(), LastCounted + MostUncounted);
  for (uint32_t Number = LastCounted; Number <= End; ++Number) {
    std::string Expanded = withoutTabs(Text[Number - 1]);
    StringRef Line = Expanded;
    if (Number == First
            ? Line.ends_with("}")
            : Line.ltrim().starts_with("}") && Line.find('}') <= Indent)
      return Number;
  }
  return LastCounted;
}

void Annotation::addFile(iterator_range<Lines::const_iterator> Counted,
                         ArrayRef<StringRef> Text, bool HasStart,
                         bool IsWhole) {
  constexpr uint32_t Context = 3;
  uint32_t Previous = 0;
  // Adds the lines after Previous and before End, which have no figures.
  auto AddText = [&](uint32_t End) {
    for (uint32_t Number = Previous + 1; Number < End; ++Number) {
      if (!IsWhole && Number == Previous + Context + 1 &&
          Number + 2 * Context < End) {
        addHeading("...");
        Number = End - Context;
      }
      Printed &Row = Rows.emplace_back();
      Row.Cells[Printed::Number] = utostr(Number);
      Row.Text = printable(withoutTabs(Text[Number - 1]));
    }
  };
  uint32_t First = Counted.begin()->first.Number;
  if (!First)
    Text = {};
  for (const auto &[At, Line] : Counted) {
    Printed Row = figuresOf(Line);
    Row.Cells[Printed::Number] = At.Number ? utostr(At.Number) : "?";
    if (!Text.empty()) {
      if (Previous && HasStart)
        AddText(At.Number);
      Row.Text = printable(withoutTabs(Text[At.Number - 1]));
    }
    Rows.push_back(std::move(Row));
    Previous = At.Number;
  }
  if (!Text.empty() && HasStart)
    AddText(lastLineOf(Text, First, Previous) + 1);
}

void Annotation::print(Screen &Out) const {
  std::array<size_t, Printed::Count> Widths{};
  for (const Printed &Row : drop_begin(Rows))
    for (auto [Width, Own, Heading] : zip(Widths, Row.Cells, Rows[0].Cells))
      if (!Own.empty())
        Width = std::max({Width, Own.size(), Heading.size()});
  auto Used = [&] {
    size_t Sum = 0;
    for (size_t Width : Widths)
      Sum += Width ? Width + 2 : 0;
    return Sum;
  };
  constexpr size_t LeastText = 16;
  for (Printed::Column Extra : {Printed::Allocations, Printed::Iterations,
                                Printed::Calls, Printed::Runs, Printed::Time})
    if (Out.FitsNames && Used() + LeastText > Out.Width)
      Widths[Extra] = 0;
  size_t Room = Out.FitsNames && Out.KnowsWidth
                    ? std::max<size_t>(lessOrZero(Out.Width, Used()), 4)
                    : Screen::LongestFullName;
  for (const Printed &Row : Rows) {
    std::string Line;
    for (auto [Width, Own] : zip(Widths, Row.Cells))
      if (Width)
        Line += std::string(Width - Own.size(), ' ') + Own + "  ";
    Out.write(StringRef(Line + elide(Row.Text, Room)).rtrim(), Row.Look);
    Out.endLine();
  }
}

static void annotate(Screen &Out, const View &Shown, const LineTable &Table,
                     Label Subject, TrustedText &Sources,
                     const SampledLines &Sampled) {
  const Row &Own = Shown.rows()[Subject];
  const Totals &Whole = Table.figuresOf(Subject);
  constexpr size_t WideEnoughForDigits = 120;
  Annotation Text(Shown, Whole,
                  Out.FitsNames && Out.KnowsWidth &&
                      Out.Width < WideEnoughForDigits);
  Lines Counted = Table.linesOf(Subject);
  for (auto [Where, Ns] :
       make_range(Sampled.Ns.lower_bound({Subject, Own.Source->Line}),
                  Sampled.Ns.lower_bound({Subject + 1, 0})))
    Counted[{Own.Source->File, Where.second}].Seen.Ns += Ns;
  for (auto First = Counted.cbegin(); First != Counted.cend();) {
    StringRef File = First->first.File;
    auto End = Counted.upper_bound({File, ~uint32_t{0}});
    if (First != Counted.begin() || End != Counted.end())
      Text.addHeading(File);
    Text.addFile({First, End},
                 Sources.linesOf(File, std::prev(End)->first.Number),
                 File == Own.Source->File, !Out.FitsNames);
    First = End;
  }
  std::string Place = locationOf(*Own.Source);
  Out.title(Own.Name, Place.empty() ? "" : "  " + Place);
  std::string Times = totalText(Metric::Time, Whole) + ", self " +
                      selfText(Metric::Time, Whole);
  if (Shown.profile().hasCounts())
    Out.paragraph(countOf(Whole.calls(), "call") + "; time " + Times +
                  "; work " + formatCount(Whole.total(Metric::Work)) +
                  ", self " + formatCount(Whole.self(Metric::Work)));
  else
    Out.paragraph("Time " + Times);
  printWarnings(Out, Sources.takeWarnings());
  Out.endLine();
  Text.print(Out);
}

void printAnnotated(Screen &Out, const View &Shown, SourceFinder &Sources,
                    const ListOptions &Options) {
  printWarnings(Out, Shown.profile().Warnings);
  LineTable Table(Shown, Shown.tree());
  // The samples by address of format 2 know neither threads nor paths.
  bool IsWhole = !Shown.hasFocus() &&
                 Shown.threads().size() + Shown.waitingThreads().size() ==
                     Shown.profile().Threads.size();
  SampledLines Sampled = IsWhole ? findSampledLines(Shown) : SampledLines();
  TrustedText Text(Sources);
  forEachSubject(
      Out, Shown, Options,
      [&](Label One) -> const Totals & { return Table.figuresOf(One); },
      [&](Label One) { annotate(Out, Shown, Table, One, Text, Sampled); });
  if (!Sampled.Obstacle.empty())
    Out.paragraph("Lines show only the time of the calls they make: " +
                      Sampled.Obstacle + ".",
                  Style::Faint);
}

} // namespace ppprofiler
