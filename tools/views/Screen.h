// Text for a terminal: its size, its colours, and tables that fit it.

#ifndef PPPROFILER_TOOLS_VIEWS_SCREEN_H
#define PPPROFILER_TOOLS_VIEWS_SCREEN_H

#include "analysis/Totals.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"
#include <string>
#include <vector>

namespace ppprofiler {

enum class Style { Plain, Strong, Faint, Hot, Good, Warning };

class Screen {
public:
  explicit Screen(llvm::raw_ostream &Out) : Out(Out) {}
  /// Follows the terminal, COLUMNS, LINES, NO_COLOR and the locale.
  static Screen standardOutput();

  /// Text must be printable.
  void write(llvm::StringRef Text, Style Look = Style::Plain);
  void endLine();
  /// Any text on one line, however long.
  void line(llvm::StringRef Text, Style Look = Style::Plain);
  /// Any text, broken between words.
  void paragraph(llvm::StringRef Text, Style Look = Style::Plain);
  /// A name and a remark on it, on a line that fits.
  void title(llvm::StringRef Name, llvm::StringRef Remark);
  /// How many lines have been written.
  size_t lines() const { return Lines; }

  /// Even where names need not fit, a longer one would only flood the screen.
  static constexpr size_t LongestFullName = 200;

  size_t Width = 100;
  /// A terminal or COLUMNS gave the width.
  bool KnowsWidth = false;
  size_t Height = 40;
  bool HasColor = false;
  bool HasUnicode = false;
  /// Otherwise lines grow with their names.
  bool FitsNames = true;

private:
  size_t roomForName(size_t Taken) const;

  llvm::raw_ostream &Out;
  size_t Lines = 0;
};

struct Cell {
  Cell(std::string Text, Style Look = Style::Plain)
      : Text(std::move(Text)), Look(Look) {}
  Cell(const char *Text) : Text(Text) {}

  std::string Text;
  Style Look = Style::Plain;
  /// In a Name column: the lines of a tree, and the calls that lead to Text.
  std::string Indent;
  std::vector<std::string> Callers;
};

class Table {
public:
  enum Kind {
    Figure,
    /// A figure that a narrow screen does without.
    Extra,
    /// Takes the room that is left. There is one.
    Name,
    /// Text after the name, cut short before the name is.
    Remark,
  };
  struct Column {
    /// A column whose heading and cells are all empty takes no room.
    llvm::StringRef Heading;
    Kind Holds = Figure;
  };

  Table(std::initializer_list<Column> Columns);
  void add(std::vector<Cell> Cells);
  void print(Screen &Out) const;

  /// Rows that read the same once their callers are cut to fit each get a
  /// second line, with the callers in which they differ.
  bool TellsPathsApart = false;

private:
  std::vector<size_t> widthsFor(const Screen &Out, size_t &Gap) const;
  /// For each row, the text of that second line, or none.
  std::vector<std::string> secondLines(const Screen &Out,
                                       llvm::ArrayRef<size_t> Widths) const;

  std::vector<Column> Columns;
  std::vector<std::vector<Cell>> Rows;
};

/// A figure, after a ~ if it is an estimate from samples. An estimate of
/// less time than its Calls can take only says that samples missed them, and is
/// ~0. A time has only the digits that ErrorNs leaves meaning to.
std::string figureText(Metric Which, uint64_t Value, MetricSet Sampled,
                       uint64_t Calls = 0, uint64_t ErrorNs = 0);
/// How far a figure may be off, given the margin of the time that it is part
/// of.
uint64_t errorOf(Metric Which, const Margin &Chance);
/// The self figure and the total of a row, as figureText gives them.
std::string selfText(Metric Which, const Totals &Figures);
std::string totalText(Metric Which, const Totals &Figures);

void printWarnings(Screen &Out, llvm::ArrayRef<std::string> Warnings);

} // namespace ppprofiler

#endif
