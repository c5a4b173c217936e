// A function's source, with its figures beside the lines.

#include "views/Views.h"

#include "analysis/Lines.h"
#include "analysis/SampledLines.h"
#include "analysis/SourceFinder.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

using namespace llvm;

namespace ppprofiler {
namespace {

using Lines = std::map<SourceLine, LineTotals>;

/// The figures of a line, its number and its text.
struct Printed {
  enum Column { Time, Work, Calls, Iterations, Allocations, Number, Count };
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
               ArrayRef<std::string> Text, bool HasStart, bool IsWhole);
  void addHeading(StringRef Text) {
    Rows.push_back({{}, printable(Text), Style::Faint});
  }
  void print(Screen &Out) const;

private:
  Printed figuresOf(const LineTotals &Line) const;

  const View &Shown;
  const Totals &Whole;
  bool IsNarrow;
  std::vector<Printed> Rows{
      {{"time", "work", "calls", "iterations", "allocs", "line"},
       "",
       Style::Strong}};
};

} // namespace

/// It has what the line does for its text, which the source replaces.
Printed Annotation::figuresOf(const LineTotals &Line) const {
  Printed Result;
  auto Put = [&](Printed::Column Where, uint64_t Count) {
    if (Count)
      Result.Cells[Where] = IsNarrow ? roundedCount(Count) : formatCount(Count);
  };
  uint64_t Calls = 0;
  uint64_t Ns = Line.SampledNs;
  bool IsShared = false;
  std::set<std::string> Names;
  for (const EdgeTotals &Edge : Line.Edges) {
    Calls += Edge.Calls;
    Ns += Edge.Total[Metric::Time];
    IsShared |= Edge.Sampled.contains(Metric::Work);
    Names.insert(Shown.rows()[Edge.Callee].Name);
  }
  for (const SiteTotals *Own : Line.Sites) {
    Calls += Own->figureOf(Metric::LibraryCalls);
    Ns += Own->Figures.Ns;
    if (Own->Place->Kind != SiteKind::Call)
      Names.insert(siteName(Shown, *Own->Place));
  }
  if (Ns)
    Result.Cells[Printed::Time] = "~" + formatDuration(Ns);
  Put(Printed::Work, Line.total(Metric::Work));
  if (IsShared)
    Result.Cells[Printed::Work].insert(0, "~");
  Put(Printed::Calls, Calls);
  Put(Printed::Iterations, Line.Self[Metric::Iterations]);
  Put(Printed::Allocations, Line.Self[Metric::Allocations]);
  Result.Text = printable(join(Names, ", "));
  if (Line.total(Metric::Work) > Whole.total(Metric::Work) / 5)
    Result.Look = Style::Hot;
  return Result;
}

/// The line with the brace that closes a function, going by its indentation.
static uint32_t lastLineOf(ArrayRef<std::string> Text, uint32_t First,
                           uint32_t LastCounted) {
  constexpr size_t MostUncounted = 60;
  size_t Indent = Text[First - 1].find_first_not_of(' ');
  size_t End = std::min(Text.size(), LastCounted + MostUncounted);
  for (uint32_t Number = LastCounted; Number <= End; ++Number) {
    StringRef Line = Text[Number - 1];
    if (Number == First
            ? Line.ends_with("}")
            : Line.ltrim().starts_with("}") && Line.find('}') <= Indent)
      return Number;
  }
  return LastCounted;
}

void Annotation::addFile(iterator_range<Lines::const_iterator> Counted,
                         ArrayRef<std::string> Text, bool HasStart,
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
      Row.Text = printable(Text[Number - 1]);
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
      Row.Text = printable(Text[At.Number - 1]);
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
  for (Printed::Column Extra : {Printed::Time, Printed::Allocations,
                                Printed::Iterations, Printed::Calls})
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
                     Label Subject, SourceFinder &Sources,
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
    Counted[{Own.Source->File, Where.second}].SampledNs = Ns;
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
  Out.paragraph(countOf(Whole.calls(), "call") + "; time " +
                figureText(Metric::Time, Whole.total(Metric::Time),
                           Whole.TotalSampled, Whole.calls()) +
                ", self " +
                figureText(Metric::Time, Whole.self(Metric::Time),
                           Whole.SelfSampled, Whole.calls()) +
                "; work " + formatCount(Whole.total(Metric::Work)) + ", self " +
                formatCount(Whole.self(Metric::Work)));
  printWarnings(Out, Sources.takeWarnings());
  Out.endLine();
  Text.print(Out);
}

void printAnnotated(Screen &Out, const View &Shown, SourceFinder &Sources,
                    const ListOptions &Options) {
  printWarnings(Out, Shown.profile().Warnings);
  LineTable Table(Shown, Shown.tree());
  // Samples by address know neither threads nor paths.
  bool IsWhole = !Shown.hasFocus() &&
                 Shown.threads().size() + Shown.waitingThreads().size() ==
                     Shown.profile().Threads.size();
  SampledLines Sampled = IsWhole ? findSampledLines(Shown) : SampledLines();
  forEachSubject(
      Out, Shown, Options,
      [&](Label One) -> const Totals & { return Table.figuresOf(One); },
      [&](Label One) { annotate(Out, Shown, Table, One, Sources, Sampled); });
  if (!Sampled.Obstacle.empty())
    Out.paragraph("Time is only that of calls: " + Sampled.Obstacle + ".",
                  Style::Faint);
}

} // namespace ppprofiler
