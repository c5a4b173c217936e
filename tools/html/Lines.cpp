#include "html/Lines.h"

#include "analysis/Lines.h"
#include "html/Figures.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include <map>
#include <set>

using namespace llvm;

namespace ppprofiler {
namespace {

/// The order of the entries of one line. script/lines.js has the same numbers.
enum class EntryKind { Source, Loop, Call, LibraryCall, LibraryFunction };

/// A line of source, or the sites of a line that look the same.
struct Entry {
  Label Holder;
  /// The holder's own file comes first.
  bool IsElsewhere;
  StringRef File;
  uint32_t Line;
  EntryKind Kind;
  /// The source, or the name of the site.
  std::string Text;
  /// NoLabel if there is none, or it has no row.
  Label Callee;

  auto key() const {
    // A line has its time with or without its source.
    return std::tuple(Holder, IsElsewhere, File, Line, Kind,
                      Kind == EntryKind::Source ? StringRef() : StringRef(Text),
                      Callee);
  }
  bool operator<(const Entry &Other) const { return key() < Other.key(); }
};

/// Each entry's number in the page.
using Entries = std::map<Entry, size_t>;

struct EntryFigures {
  /// Calls, iterations, or the runs of a line.
  uint64_t Count = 0;
  uint64_t Bytes = 0;
  /// With those of the callees, for a call.
  PerMetric<uint64_t> Amounts;
  MetricSet Sampled;
  /// Of its time.
  Margin Chance;
};

using FiguresByEntry = std::map<Entry, EntryFigures>;

} // namespace

static Entry entryOf(const View &Shown, const SiteTotals &Own) {
  const Site &Place = *Own.Place;
  Entry Result{
      Own.Holder,        Own.At.File != Shown.rows()[Own.Holder].Source->File,
      Own.At.File,       Own.At.Number,
      EntryKind::Source, "",
      Own.callee(Shown)};
  if (Place.Kind != SiteKind::Spot) {
    Result.Kind = Place.Kind == SiteKind::Loop   ? EntryKind::Loop
                  : Place.Kind == SiteKind::Call ? EntryKind::Call
                                                 : EntryKind::LibraryCall;
    Result.Text = siteName(Shown, Place);
  } else if (Place.Inside) {
    Result.Kind = EntryKind::LibraryFunction;
    Result.Text = join(libraryNamesOf(Shown, Place), " > ");
  }
  return Result;
}

/// For a spot whose time the site of its library call has already.
static bool isOnlyTheCall(const View &Shown, const Site &Spot) {
  return !Spot.Symbol.empty() && libraryNamesOf(Shown, Spot).size() == 1;
}

/// That of the library call which a spot lies in.
static Entry entryOfCall(const View &Shown, SiteTotals Spot) {
  Site Call = *Spot.Place;
  Call.Kind = SiteKind::LibraryCall;
  Spot.Place = &Call;
  return entryOf(Shown, Spot);
}

/// Divides what `annotate` has for a line among its entries. They add up to
/// that, but for the functions inside a library call, whose figures it has too.
static void addLine(const View &Shown, Label Holder, SourceLine At,
                    const LineTotals &Line, Margin OfSelf,
                    FiguresByEntry &All) {
  MetricSet Metrics = Shown.profile().metrics().without({Metric::Calls});
  PerMetric<uint64_t> Rest = Line.Self;
  auto Take = [&](EntryFigures &Into, auto &&Source, MetricSet Some) {
    for (Metric Which : Some) {
      uint64_t Part = std::min(Source.figureOf(Which), Rest[Which]);
      Rest.edit(Which) -= Part;
      Into.Amounts.edit(Which) += Part;
    }
  };
  for (const SiteTotals *Own : Line.Sites) {
    EntryFigures &Into = All[entryOf(Shown, *Own)];
    Into.Count += Own->Figures.Count;
    Into.Bytes += Own->Figures.Bytes;
    Take(Into, *Own, Metrics);
    Into.Sampled |= Own->Figures.Ns ? SpotMetrics : MetricSet();
  }
  for (const SpotTotals *Own : Line.Spots) {
    SiteTotals Spot = {Own->Holder, Own->Place, Own->At, {}};
    bool IsInCall = !Own->Place->Symbol.empty();
    EntryFigures &Into =
        All[IsInCall ? entryOfCall(Shown, Spot) : entryOf(Shown, Spot)];
    // The call's site has its time already.
    Take(Into, Own->Figures,
         IsInCall ? Metrics.without({Metric::Time}) : Metrics);
    Into.Sampled |= SpotMetrics;
    Into.Chance += Own->Figures.Chance;
    if (!IsInCall || isOnlyTheCall(Shown, *Own->Place))
      continue;
    EntryFigures &Inside = All[entryOf(Shown, Spot)];
    for (Metric Which : Metrics)
      Inside.Amounts.edit(Which) += Own->Figures.figureOf(Which);
    Inside.Sampled |= SpotMetrics;
    Inside.Chance += Own->Figures.Chance;
  }
  Entry Own{Holder,
            At.File != Shown.rows()[Holder].Source->File,
            At.File,
            At.Number,
            EntryKind::Source,
            "",
            NoLabel};
  for (Metric Which : Metrics)
    if (Rest[Which])
      All[Own].Amounts.edit(Which) += Rest[Which];
  // Time that was seen on no line is known no better than the function's own.
  if (Rest[Metric::Time])
    All[Own].Chance = OfSelf;
  if (Line.Runs.value_or(0))
    All[Own].Count = *Line.Runs;
  for (const EdgeTotals &Edge : Line.Edges) {
    Own.Kind = EntryKind::Call;
    Own.Text = Shown.rows()[Edge.Callee].Name;
    Own.Callee = Edge.Callee;
    EntryFigures &Into = All[Own];
    Into.Count = std::max(Into.Count, Edge.Calls);
    for (Metric Which : Metrics)
      Into.Amounts.edit(Which) += Edge.Total[Which];
    Into.Sampled |= Edge.Sampled;
    Into.Chance += Edge.Chance;
  }
}

static FiguresByEntry figuresByEntry(const View &Shown, const CallTree &Tree) {
  FiguresByEntry All;
  if (Tree.Sites.empty() && Tree.Spots.empty())
    return All;
  LineTable Table(Shown, Tree);
  std::vector<bool> IsDone(Shown.rows().size());
  for (const CallNode &Node : drop_begin(Tree.Nodes)) {
    if (IsDone[Node.Callee])
      continue;
    IsDone[Node.Callee] = true;
    for (const auto &[At, Line] : Table.linesOf(Node.Callee))
      addLine(Shown, Node.Callee, At, Line,
              Table.figuresOf(Node.Callee).SelfChance, All);
  }
  // What is left of a sampled figure is an estimate too.
  for (auto &[Own, Figures] : All)
    if (Own.Kind == EntryKind::Source)
      Figures.Sampled |= Table.figuresOf(Own.Holder).SelfSampled;
  return All;
}

static std::string sourceText(StringRef Line) {
  constexpr size_t LongestLine = 400;
  return elide(printable(withoutTabs(Line.take_front(8 * LongestLine))),
               LongestLine);
}

/// A profile does not say where a function ends. So this takes the lines after
/// its start and around each site, and stops at the next function that it
/// knows, or at a closing brace in the first column.
static void addSource(Entries &All, const View &Shown, SourceFinder &Sources) {
  constexpr uint32_t AfterStart = 20;
  constexpr uint32_t AroundSite = 5;
  std::set<std::pair<StringRef, uint32_t>> Starts;
  for (const Function &Own : Shown.profile().Functions)
    Starts.emplace(Own.File, Own.Line);

  std::vector<Entry> Found;
  auto AddAround = [&](const Entry &Middle, uint32_t Before, uint32_t After) {
    if (!Middle.Line)
      return;
    ArrayRef<StringRef> Lines = Sources.open(Middle.File).Lines;
    uint32_t First = Middle.Line > Before ? Middle.Line - Before : 1;
    uint64_t Last = std::min(uint64_t{Middle.Line} + After, Lines.size());
    auto Next = Starts.upper_bound({Middle.File, Middle.Line});
    if (Next != Starts.end() && Next->first == Middle.File)
      Last = std::min<uint64_t>(Last, Next->second - 1);
    if (Next != Starts.begin() && std::prev(Next)->first == Middle.File)
      First = std::max(First, std::prev(Next)->second);
    for (uint32_t Line = First; Line <= Last; ++Line) {
      if (!Lines[Line - 1].starts_with("}"))
        continue;
      if (Line < Middle.Line)
        First = Line + 1;
      else
        Last = Line;
    }
    for (uint32_t Line = First; Line <= Last; ++Line)
      Found.push_back({Middle.Holder, Middle.IsElsewhere, Middle.File, Line,
                       EntryKind::Source, sourceText(Lines[Line - 1]),
                       NoLabel});
  };
  for (const Entry &Own : make_first_range(All)) {
    uint32_t Around = Own.IsElsewhere ? 0 : AroundSite;
    AddAround(Own, Around, Around);
  }
  for (auto [Holder, Own] : enumerate(Shown.rows()))
    AddAround({Label(Holder), false, Own.Source->File, Own.Source->Line,
               EntryKind::Source, "", NoLabel},
              0, AfterStart);
  for (const Entry &Own : Found) {
    All.erase(Own);
    All.emplace(Own, 0);
  }
}

/// The system's headers are left out on purpose, and need no warning.
static std::vector<std::string> sourceWarnings(const SourceFinder &Sources) {
  using State = SourceFile::State;
  std::vector<std::string> Unread;
  std::vector<std::string> Changed;
  bool HasSource = false;
  for (const auto &[Name, File] : Sources.files()) {
    HasSource |= !File.Lines.empty();
    if (File.Is == State::Missing || File.Is == State::Unreadable)
      Unread.push_back(Name + ": " + File.Problem);
    else if (File.Is == State::Changed)
      Changed.push_back(Name);
  }
  std::vector<std::string> All;
  if (!Unread.empty())
    All.push_back("--source cannot read " + countOf(Unread.size(), "file") +
                  ", such as " + Unread.front());
  if (!Changed.empty())
    All.push_back(countOf(Changed.size(), "source file") +
                  " changed after the run, such as " + Changed.front() +
                  ", so figures may stand beside the wrong lines");
  if (!HasSource)
    All.emplace_back(
        "the page has no source: the profile names no line of a file "
        "under the directory of --source");
  return All;
}

static void writeEntries(PageData &Data, const Entries &All) {
  std::vector<const Entry *> List;
  for (const Entry &Own : make_first_range(All))
    List.push_back(&Own);
  auto Write = [&](StringRef Key, function_ref<uint64_t(const Entry &)> Read) {
    Data.list(
        Key, List.size(), [&](size_t At) { return Read(*List[At]); },
        PageData::Packing::Differences);
  };
  StringMap<size_t> Numbers;
  std::vector<StringRef> Texts;
  auto NumberOf = [&](StringRef Text) {
    auto [Slot, IsNew] = Numbers.try_emplace(Text, Texts.size());
    if (IsNew)
      Texts.push_back(Slot->first());
    return Slot->second;
  };
  Write("holders", [](const Entry &Own) { return Own.Holder; });
  Write("files",
        [&](const Entry &Own) { return NumberOf(printable(Own.File)); });
  Write("numbers", [](const Entry &Own) { return Own.Line; });
  Write("kinds", [](const Entry &Own) { return uint64_t(Own.Kind); });
  Write("contents",
        [&](const Entry &Own) { return NumberOf(printable(Own.Text)); });
  Write("callees", [](const Entry &Own) {
    return Own.Callee == NoLabel ? 0 : Own.Callee + 1;
  });
  Data.Json.attributeArray("texts", [&] {
    for (StringRef Text : Texts)
      Data.Json.value(Text);
  });
}

static void writeFigures(PageData &Data, const View &Shown, const Entries &All,
                         const FiguresByEntry &OfSet) {
  std::vector<std::pair<size_t, const EntryFigures *>> List;
  for (const auto &[Own, Figures] : OfSet)
    List.emplace_back(All.at(Own), &Figures);
  MetricSet Metrics = Shown.profile().metrics();
  FigureWriter Write{Data, Metrics, List.size()};
  Write.places([&](size_t At) { return List[At].first; });
  Data.Json.attributeArray("self", [&] {
    for (Metric Which : Metrics)
      Data.listUnlessZero(List.size(), [&](size_t At) {
        return List[At].second->Amounts[Which];
      });
    for (auto Field : {&EntryFigures::Count, &EntryFigures::Bytes})
      Data.listUnlessZero(List.size(),
                          [&](size_t At) { return List[At].second->*Field; });
  });
  Write.sampled("selfSampled",
                [&](size_t At) { return List[At].second->Sampled; });
  Write.margins("selfMargins",
                [&](size_t At) { return List[At].second->Chance; });
}

static std::array<size_t, 2> numbersOf(const View &Shown, const Entries &All,
                                       const SiteTotals &Spot) {
  auto NumberOf = [&](const Entry &Own) -> size_t {
    auto Found = All.find(Own);
    return Found == All.end() ? 0 : Found->second + 1;
  };
  return {isOnlyTheCall(Shown, *Spot.Place) ? 0
                                            : NumberOf(entryOf(Shown, Spot)),
          Spot.Place->Symbol.empty() ? 0 : NumberOf(entryOfCall(Shown, Spot))};
}

struct LineWriter::SetFigures {
  FiguresByEntry ByEntry;
};

LineWriter::LineWriter(const View &Shown) : Shown(Shown) {}
LineWriter::~LineWriter() = default;

void LineWriter::add(const CallTree &Tree) {
  Sets.push_back({figuresByEntry(Shown, Tree)});
}

LineNumbers LineWriter::write(PageData &Data, SourceFinder *Sources) const {
  Entries All;
  for (const SetFigures &Set : Sets)
    for (const Entry &Own : make_first_range(Set.ByEntry))
      All.emplace(Own, 0);
  if (Sources) {
    addSource(All, Shown, *Sources);
    append_range(Data.Warnings, sourceWarnings(*Sources));
  }
  if (All.empty())
    return [](const SiteTotals &) { return std::array<size_t, 2>{}; };
  size_t Next = 0;
  for (size_t &Number : make_second_range(All))
    Number = Next++;

  json::OStream &Json = Data.Json;
  Json.attributeObject("lines", [&] {
    Json.attribute("hasSource", Sources != nullptr);
    writeEntries(Data, All);
    Json.attributeArray("figures", [&] {
      for (const SetFigures &Set : Sets)
        Json.object([&] { writeFigures(Data, Shown, All, Set.ByEntry); });
    });
  });
  return [&Shown = Shown, All = std::move(All)](const SiteTotals &Spot) {
    return numbersOf(Shown, All, Spot);
  };
}

} // namespace ppprofiler
