#include "views/Screen.h"

#include "analysis/Names.h"
#include "support/Platform.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include <cstdlib>
#include <map>
#include <set>

using namespace llvm;

namespace ppprofiler {

static StringRef environment(const char *Name) {
  const char *Value = std::getenv(Name);
  return Value ? Value : "";
}

static void takeSize(size_t &Size, const char *Variable, unsigned OfTerminal,
                     size_t Least) {
  unsigned Given = 0;
  if (environment(Variable).getAsInteger(10, Given) || !Given)
    Given = OfTerminal;
  if (Given)
    Size = std::max<size_t>(Given, Least);
}

Screen Screen::standardOutput() {
  Screen Result(outs());
  platform::TerminalSize Size = platform::terminalSize();
  Result.KnowsWidth = Size.Columns || !environment("COLUMNS").empty();
  takeSize(Result.Width, "COLUMNS", Size.Columns, 40);
  takeSize(Result.Height, "LINES", Size.Lines, 16);
  Result.HasColor = outs().is_displayed() && environment("NO_COLOR").empty() &&
                    environment("TERM") != "dumb";
  for (const char *Variable : {"LANG", "LC_CTYPE", "LC_ALL"})
    if (StringRef Locale = environment(Variable); !Locale.empty())
      Result.HasUnicode = Locale.contains_insensitive("utf");
  return Result;
}

void Screen::write(StringRef Text, Style Look) {
  static constexpr const char *Codes[] = {"0", "1", "2", "31", "32", "33"};
  if (HasColor && Look != Style::Plain && !Text.empty())
    Out << "\033[" << Codes[static_cast<int>(Look)] << 'm' << Text << "\033[0m";
  else
    Out << Text;
}

void Screen::endLine() {
  Out << '\n';
  ++Lines;
}

void Screen::line(StringRef Text, Style Look) {
  write(printable(Text), Look);
  endLine();
}

size_t Screen::roomForName(size_t Taken) const {
  constexpr size_t LeastName = 8;
  return FitsNames ? std::max(lessOrZero(Width, Taken), LeastName)
                   : LongestFullName;
}

void Screen::title(StringRef Name, StringRef Remark) {
  size_t Room = roomForName(0) / 2;
  std::string Tail = elide(printable(Remark), Room, Room / 4);
  write(fitName(printable(Name), roomForName(displayWidth(Tail))),
        Style::Strong);
  line(Tail, Style::Faint);
}

void Screen::paragraph(StringRef Text, Style Look) {
  StringRef Margin = Text.take_while([](char C) { return C == ' '; });
  std::string Safe = printable(Text.drop_front(Margin.size()));
  std::string Line = Margin.str();
  StringRef Space;
  for (StringRef Whole : split(Safe, ' ')) {
    // A long path or name would be no use in pieces either.
    size_t Room = roomForName(Margin.size() + 2);
    std::string Word = KnowsWidth ? elide(Whole, Room, Room / 2) : Whole.str();
    if (!Space.empty() && displayWidth(Line) + displayWidth(Word) >= Width) {
      line(Line, Look);
      Line = Margin.str() + " ";
    }
    Line += Space;
    Line += Word;
    Space = " ";
  }
  line(Line, Look);
}

Table::Table(std::initializer_list<Column> Columns) : Columns(Columns) {
  std::vector<Cell> Headings;
  for (const Column &One : Columns)
    Headings.emplace_back(One.Heading.str(), Style::Strong);
  add(std::move(Headings));
}

void Table::add(std::vector<Cell> Cells) {
  Cells.resize(Columns.size(), "");
  for (Cell &One : Cells) {
    One.Text = printable(One.Text);
    for (std::string &Caller : One.Callers)
      Caller = printable(Caller);
  }
  Rows.push_back(std::move(Cells));
}

static constexpr StringRef Arrow = " > ";

/// The first of Callers, and so many of the innermost.
static std::string chainOf(ArrayRef<std::string> Callers, size_t Inner) {
  if (Callers.empty())
    return {};
  std::string Text = Callers.front() + Arrow.str();
  if (Inner + 1 < Callers.size())
    Text += ".." + Arrow.str();
  for (const std::string &Caller : Callers.drop_front().take_back(Inner))
    Text += Caller + Arrow.str();
  return Text;
}

static StringRef withoutScopes(StringRef Name) {
  while (withoutOuterScope(Name) != Name)
    Name = withoutOuterScope(Name);
  return Name;
}

static constexpr size_t MostInnerCallers = 12;

/// Callers lose their scopes first, and then their place in the line.
static std::string callersThatFit(std::vector<std::string> Callers,
                                  size_t Room) {
  if (std::string Text = chainOf(Callers, MostInnerCallers);
      displayWidth(Text) <= Room)
    return Text;
  for (std::string &Caller : Callers)
    Caller = withoutScopes(Caller).str();
  for (size_t Inner = MostInnerCallers + 1; Inner-- > 0;)
    if (std::string Text = chainOf(Callers, Inner); displayWidth(Text) <= Room)
      return Text;
  return ".." + Arrow.str();
}

static size_t naturalWidth(const Cell &One) {
  return displayWidth(One.Indent) + displayWidth(One.Text) +
         displayWidth(chainOf(One.Callers, MostInnerCallers));
}

std::vector<size_t> Table::widthsFor(const Screen &Out, size_t &Gap) const {
  std::vector<size_t> Widths(Columns.size());
  size_t Indent = 0;
  for (const std::vector<Cell> &Cells : Rows)
    for (auto [Width, One] : zip(Widths, Cells)) {
      Width = std::max(Width, naturalWidth(One));
      Indent = std::max(Indent, displayWidth(One.Indent));
    }
  std::vector<size_t> Natural = Widths;
  auto Used = [&] {
    size_t Sum = 0;
    for (size_t Width : Widths)
      Sum += Width ? Width + Gap : 0;
    return Sum - Gap;
  };
  auto Excess = [&] { return lessOrZero(Used(), Out.Width); };
  auto Shrink = [&](Kind Which, size_t Least) {
    for (auto [Width, One] : zip(Widths, Columns))
      if (size_t Over = Excess(); One.Holds == Which && Over && Width > Least)
        Width = Least ? std::max(Least, lessOrZero(Width, Over)) : 0;
  };
  Shrink(Name, Indent + 48);
  Shrink(Remark, Screen::LongestFullName / 2);
  if (!Out.FitsNames)
    return Widths;
  Shrink(Remark, 24);
  Shrink(Name, Indent + 36);
  Shrink(Remark, 18);
  if (Excess())
    Gap = 1;
  Shrink(Name, Indent + 32);
  Shrink(Extra, 0);
  Shrink(Remark, 16);
  Shrink(Name, Indent + 24);
  Shrink(Remark, 11);
  Shrink(Name, Indent + 20);
  Shrink(Remark, 0);
  // A name needs room for the marks of callers that were left out, too.
  Shrink(Name, Indent + 13);
  for (size_t Index = Columns.size(); Excess() && Index-- > 1;)
    if (Columns[Index].Holds == Figure)
      Widths[Index] = 0;
  // The name has the most use for what the later steps have freed.
  for (auto [Width, Wanted, One] : zip(Widths, Natural, Columns))
    if (One.Holds == Name)
      Width = std::min(Wanted, Width + lessOrZero(Out.Width, Used()));
  return Widths;
}

/// What leads up to the name, and the name itself.
static std::pair<std::string, std::string>
fittedName(const Screen &Out, const Cell &Name, size_t Width) {
  // The name gives up its scopes before its first caller gives up its place.
  size_t Reserved = displayWidth(Name.Indent + Name.Text);
  if (!Name.Callers.empty() &&
      Reserved + displayWidth(chainOf(Name.Callers, 0)) > Width)
    Reserved =
        displayWidth(Name.Indent) + displayWidth(withoutScopes(Name.Text));
  std::string Callers =
      callersThatFit(Name.Callers, Out.FitsNames ? lessOrZero(Width, Reserved)
                                                 : Screen::LongestFullName / 2);
  size_t Lead = displayWidth(Name.Indent + Callers);
  constexpr size_t LeastName = 8;
  std::string Text =
      Out.FitsNames
          ? fitName(Name.Text, std::max(lessOrZero(Width, Lead), LeastName))
          : fitName(Name.Text, Screen::LongestFullName);
  return {Name.Indent + Callers, Text};
}

/// Returns the columns that were written.
static size_t writeName(Screen &Out, const Cell &Name, size_t Width) {
  auto [Lead, Text] = fittedName(Out, Name, Width);
  Out.write(Lead, Style::Faint);
  Out.write(Text, Name.Look);
  return displayWidth(Lead) + displayWidth(Text);
}

/// The length of the ":12" or "(tid 12)" that ends a remark.
static size_t placeSuffix(StringRef Remark) {
  size_t Start = Remark.find_last_of(":(");
  return Start == StringRef::npos ? 0 : Remark.size() - Start;
}

/// The callers of Own at which its path leaves that of another of Twins.
static std::string forksOf(const Cell &Own, ArrayRef<const Cell *> Twins) {
  std::set<size_t> Forks;
  for (const Cell *Other : Twins) {
    auto Fork = std::mismatch(Own.Callers.begin(), Own.Callers.end(),
                              Other->Callers.begin(), Other->Callers.end())
                    .first;
    if (Fork != Own.Callers.end())
      Forks.insert(Fork - Own.Callers.begin());
  }
  SmallVector<StringRef> Names;
  for (size_t Fork : Forks) {
    if (!Names.empty() && !Forks.count(Fork - 1))
      Names.push_back("..");
    Names.push_back(Own.Callers[Fork]);
  }
  return Names.empty() ? "" : "via " + join(Names, Arrow);
}

std::vector<std::string> Table::secondLines(const Screen &Out,
                                            ArrayRef<size_t> Widths) const {
  std::vector<std::string> Lines(Rows.size());
  if (!TellsPathsApart)
    return Lines;
  struct Twins {
    std::vector<size_t> Rows;
    std::vector<const Cell *> Names;
  };
  std::map<std::string, Twins> ByText;
  for (auto [Index, Cells] : enumerate(Rows)) {
    std::string Text;
    const Cell *Path = nullptr;
    for (auto [One, Width, Format] : zip(Cells, Widths, Columns)) {
      if (Format.Holds == Name) {
        Path = &One;
        auto [Lead, Last] = fittedName(Out, One, Width);
        Text += Lead + Last;
      } else if (Format.Holds == Remark && Width) {
        Text += elide(One.Text, Width, placeSuffix(One.Text));
      }
    }
    assert(Path && "a table has a Name column");
    ByText[Text].Rows.push_back(Index);
    ByText[Text].Names.push_back(Path);
  }
  for (const Twins &Same : make_second_range(ByText))
    for (auto [Index, Own] : zip(Same.Rows, Same.Names))
      Lines[Index] = forksOf(*Own, Same.Names);
  return Lines;
}

/// It starts left of Column if it would not fit otherwise.
static void writeSecondLine(Screen &Out, StringRef Text, size_t Column) {
  size_t Room = Out.FitsNames ? Out.Width : Column + Screen::LongestFullName;
  std::string Fitted = elide(Text, Room, Room / 2);
  Column = std::min(Column, lessOrZero(Room, displayWidth(Fitted)));
  Out.write(std::string(Column, ' '));
  Out.line(Fitted, Style::Faint);
}

void Table::print(Screen &Out) const {
  size_t Gap = 2;
  std::vector<size_t> Widths = widthsFor(Out, Gap);
  size_t NameColumn = 0;
  for (size_t Index = 0; Index < Widths.size() && Columns[Index].Holds != Name;
       ++Index)
    NameColumn += Widths[Index] ? Widths[Index] + Gap : 0;
  std::vector<std::string> SecondLines = secondLines(Out, Widths);
  for (auto [Cells, SecondLine] : zip(Rows, SecondLines)) {
    // Spaces are written only once something follows them.
    size_t Spaces = 0;
    for (auto [One, Width, Format] : zip(Cells, Widths, Columns)) {
      if (!Width)
        continue;
      size_t Padding = lessOrZero(Width, displayWidth(One.Text));
      if (Format.Holds == Figure || Format.Holds == Extra)
        Spaces += std::exchange(Padding, 0);
      if (!One.Text.empty()) {
        Out.write(std::string(std::exchange(Spaces, 0), ' '));
        if (Format.Holds == Name)
          Padding = lessOrZero(Width, writeName(Out, One, Width));
        else
          Out.write(elide(One.Text, Width, placeSuffix(One.Text)), One.Look);
      }
      Spaces += Padding + Gap;
    }
    Out.endLine();
    if (!SecondLine.empty())
      writeSecondLine(Out, SecondLine, NameColumn + 2);
  }
}

std::string figureText(Metric Which, uint64_t Value, MetricSet Sampled,
                       uint64_t Calls, uint64_t ErrorNs) {
  // A cycle of a fast processor.
  constexpr uint64_t MostCallsANs = 5;
  if (Sampled.contains(Which) && describe(Which).In == Unit::Nanoseconds &&
      Value < Calls / MostCallsANs)
    Value = 0;
  if (!Sampled.contains(Which))
    return formatFigure(Which, Value);
  return "~" + (ErrorNs ? formatDuration(Value, ErrorNs)
                        : formatFigure(Which, Value));
}

uint64_t errorOf(Metric Which, const Margin &Chance) {
  return describe(Which).In == Unit::Nanoseconds ? Chance.errorNs() : 0;
}

std::string selfText(Metric Which, const Totals &Figures) {
  return figureText(Which, Figures.self(Which), Figures.SelfSampled,
                    Figures.calls(), errorOf(Which, Figures.SelfChance));
}

std::string totalText(Metric Which, const Totals &Figures) {
  return figureText(Which, Figures.total(Which), Figures.TotalSampled,
                    Figures.calls(), errorOf(Which, Figures.TotalChance));
}

void printWarnings(Screen &Out, ArrayRef<std::string> Warnings) {
  for (const std::string &Warning : Warnings)
    Out.paragraph("warning: " + Warning, Style::Warning);
}

} // namespace ppprofiler
