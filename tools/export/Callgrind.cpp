// The format of callgrind_annotate and KCachegrind.

#include "export/Exports.h"

#include "analysis/Lines.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ppprofiler {

/// A name is spelled out once, and is a number from then on. That also keeps
/// one that starts with a parenthesis from being taken for a number.
template <typename Key>
static std::string compressed(DenseMap<Key, size_t> &Numbers, Key Identity,
                              StringRef Name) {
  auto [Slot, IsNew] = Numbers.try_emplace(Identity, Numbers.size() + 1);
  std::string Text = "(" + utostr(Slot->second) + ")";
  return IsNew ? Text + " " + printable(Name) : Text;
}

/// The format allows only letters and digits.
static std::string eventName(Metric Which) {
  std::string Name = Which == Metric::Time ? "ns" : describe(Which).Name.str();
  erase_if(Name, [](char C) { return !isAlnum(C); });
  return Name;
}

static std::string eventTitle(Metric Which) {
  std::string Title = describe(Which).Summary.str();
  Title.front() = toUpper(Title.front());
  return describe(Which).In == Unit::Nanoseconds ? Title + " in nanoseconds"
                                                 : Title;
}

void writeCallgrind(raw_ostream &Out, const View &Shown) {
  ArrayRef<Row> Rows = Shown.rows();
  CallTree Tree = Shown.tree();
  const Process &First = Shown.profile().firstProcess();
  Out << "# callgrind format\nversion: 1\ncreator: ppprofiler\n"
      << "cmd: " << printable(join(First.Command, " ")) << '\n'
      << "positions: line\n";
  // The format counts calls itself.
  MetricSet Metrics = Shown.profile().metrics().without({Metric::Calls});
  auto WriteEach = [&](auto FigureOf) {
    for (Metric Which : Metrics)
      Out << ' ' << FigureOf(Which);
    Out << '\n';
  };
  for (Metric Which : Metrics)
    Out << "event: " << eventName(Which) << " : " << eventTitle(Which) << '\n';
  Out << "events:";
  WriteEach(eventName);
  Out << "summary:";
  WriteEach([&](Metric Which) { return Tree.sum(Which); });

  DenseMap<StringRef, size_t> Files;
  auto FileOf = [&](StringRef File) {
    return compressed(Files, File, File.empty() ? "???" : File);
  };
  // KCachegrind takes the number for the function, whatever file stands before
  // it.
  DenseMap<std::pair<StringRef, StringRef>, size_t> Names;
  auto NameOf = [&](const Row &Own) {
    return compressed(Names, {Own.Source->File, Own.Name}, Own.Name);
  };
  LineTable Table(Shown, Tree);
  auto WriteFunction = [&](Label Index, const Row &Caller) {
    std::map<SourceLine, LineTotals> Lines = Table.linesOf(Index);
    if ((Index == NoLabel || Table.figuresOf(Index).isEmpty()) &&
        Lines.size() == 1 && Lines.begin()->second.Edges.empty())
      return;
    StringRef File = Caller.Source->File;
    Out << "\nfl=" << FileOf(File) << "\nfn=" << NameOf(Caller) << '\n';
    for (const auto &Entry : Lines) {
      const LineTotals &Line = Entry.second;
      // Readers take a line of another file for another function.
      uint32_t Number =
          Entry.first.File == File ? Entry.first.Number : Caller.Source->Line;
      Out << Number;
      WriteEach([&](Metric Which) { return Line.Self[Which]; });
      for (const EdgeTotals &Edge : Line.Edges) {
        const Row &Callee = Rows[Edge.Callee];
        // With no calls, readers would take the time for the caller's own.
        Out << "cfi=" << FileOf(Callee.Source->File)
            << "\ncfn=" << NameOf(Callee)
            << "\ncalls=" << std::max<uint64_t>(Edge.Calls, 1) << ' '
            << Callee.Source->Line << '\n'
            << Number;
        WriteEach([&](Metric Which) { return Edge.Total[Which]; });
      }
    }
  };
  for (auto [Index, Caller] : enumerate(Rows))
    WriteFunction(Index, Caller);
  // Readers take a function's calls and total from the edges into it, so a
  // thread's first functions need a caller.
  Function Nowhere;
  WriteFunction(NoLabel, {"(start of a thread)", &Nowhere});
}

} // namespace ppprofiler
