// Who calls a function, and what it calls.

#include "views/Views.h"

#include "analysis/Neighbours.h"
#include "support/Ranking.h"
#include "support/Text.h"
#include "views/SiteTable.h"
#include <map>

using namespace llvm;

namespace ppprofiler {
namespace {

struct Neighbour {
  /// NoLabel where a thread starts.
  Label Other;
  Totals Figures;
  std::string Location;
};

class Neighbourhood {
public:
  Neighbourhood(Screen &Out, const View &Shown, const ListOptions &Options)
      : Out(Out), Shown(Shown), Options(Options), Which(Shown.metric()),
        Tree(Shown.tree()), Figures(totalsByLabel(Tree, Shown.rows().size())),
        Edges(neighboursIn(Tree, Shown.rows().size())),
        Sites(totalsBySite(Shown, Tree)), Spots(totalsBySpot(Shown, Tree)) {}

  const Totals &figuresOf(Label Subject) const { return Figures[Subject]; }
  void print(Label Subject);
  /// Returns whether the subject names any that were called.
  bool printLibrarySubjects();

private:
  StringRef nameOf(Label Other) const {
    return Other == NoLabel ? "(start of a thread, or of --focus)"
                            : StringRef(Shown.rows()[Other].Name);
  }
  std::string placeOfCall(const Neighbours &Call, Label Listed) const;
  void printList(StringRef Heading, std::vector<Neighbour> List, Label Subject);
  void printSiteList(ArrayRef<SiteTotals> List, StringRef Heading,
                     SiteNames Names);
  void printSpotList(ArrayRef<SpotTotals> List, SiteNames Names);

  Screen &Out;
  const View &Shown;
  const ListOptions &Options;
  Metric Which;
  CallTree Tree;
  std::vector<Totals> Figures;
  std::vector<Neighbours> Edges;
  std::vector<SiteTotals> Sites;
  std::vector<SpotTotals> Spots;
};

} // namespace

static void printOmitted(Screen &Out, size_t Functions,
                         const ListOptions &Options) {
  if (Functions > Options.MostRows)
    Out.paragraph(
        "Not shown: " + countOf(Functions - Options.MostRows, "more function") +
            " of that name (--limit=N)",
        Style::Faint);
}

/// The line that makes most of those calls, and how many others make some.
/// Where the profile has no lines of calls, it is where the listed function
/// starts.
std::string Neighbourhood::placeOfCall(const Neighbours &Call,
                                       Label Listed) const {
  std::map<SourceLine, uint64_t> Lines;
  for (const SiteTotals &Own : sitesOf(Sites, Call.Caller))
    if (Own.callee(Shown) == Call.Callee && Own.Figures.Count)
      Lines[Own.At] += Own.Figures.Count;
  if (Lines.empty())
    return Listed == NoLabel ? "" : locationOf(*Shown.rows()[Listed].Source);
  std::string Text = max_element(Lines, less_second())->first.text();
  return Lines.size() == 1
             ? Text
             : Text + " and " + formatCount(Lines.size() - 1) + " more";
}

void Neighbourhood::printList(StringRef Heading, std::vector<Neighbour> List,
                              Label Subject) {
  if (List.empty())
    return;
  std::sort(List.begin(), List.end(), [&](const auto &A, const auto &B) {
    return ranksBefore(Options.Key, Which, A.Figures, nameOf(A.Other),
                       B.Figures, nameOf(B.Other));
  });
  uint64_t Whole = Figures[Subject].total(Which);
  size_t Before = List.size();
  erase_if(List, [&](const Neighbour &One) {
    return One.Figures.total(Which) < percentOf(Options.MinPercent, Whole);
  });
  bool HasCounts = Shown.profile().hasCounts();
  Table Lines{{"share"},
              {Which == Metric::Calls ? "in all" : describe(Which).Name},
              {HasCounts ? "calls" : ""},
              {Heading, Table::Name},
              {"location", Table::Remark}};
  for (const auto &[Other, Own, Location] : List)
    Lines.add({formatPercent(Own.total(Which), Whole,
                             Own.TotalSampled.contains(Which)
                                 ? errorOf(Which, Own.TotalChance)
                                 : 0),
               totalText(Which, Own),
               HasCounts ? formatCount(Own.calls()) : "",
               nameOf(Other).str() + (Other == Subject ? " (itself)" : ""),
               {Location, Style::Faint}});
  Out.endLine();
  Lines.print(Out);
  if (List.size() < Before)
    Out.paragraph("Not shown: " + countOf(Before - List.size(), "smaller row") +
                      " (--min-percent=0)",
                  Style::Faint);
}

void Neighbourhood::print(Label Subject) {
  const Row &Own = Shown.rows()[Subject];
  const Totals &Sum = Figures[Subject];
  std::string Place = locationOf(*Own.Source);
  Out.title(Own.Name, Place.empty() ? "" : "  " + Place);
  Out.paragraph((Shown.profile().hasCounts()
                     ? countOf(Sum.calls(), "call") + ", total "
                     : "Total ") +
                totalText(Which, Sum) + " (" +
                formatPercent(Sum.total(Which), Tree.sum(Which),
                              errorOf(Which, Sum.TotalChance)) +
                " of all), self " + selfText(Which, Sum));

  std::vector<Neighbour> Callers;
  std::vector<Neighbour> Callees;
  for (const Neighbours &Edge : Edges) {
    if (Edge.Callee == Subject && !Edge.OfCallee.isEmpty(Which))
      Callers.push_back(
          {Edge.Caller, Edge.OfCallee, placeOfCall(Edge, Edge.Caller)});
    if (Edge.Caller == Subject && !Edge.OfCaller.isEmpty(Which))
      Callees.push_back(
          {Edge.Callee, Edge.OfCaller, placeOfCall(Edge, Edge.Callee)});
  }
  printList("called by", std::move(Callers), Subject);
  printList("calls to", std::move(Callees), Subject);
  uint64_t Least = percentOf(Options.MinPercent, Sum.total(Which));
  std::vector<SiteTotals> Heavy =
      heaviestSites(Shown, sitesOf(Sites, Subject), Figures, Least);
  printSiteList(Heavy, "own loops and library calls", SiteNames::Site);
  printSpotList(
      heaviestLibraryFunctions(Shown, spotsOf(Spots, Subject), Heavy, Least),
      SiteNames::Site);
}

static void printSmallerRows(Screen &Out, size_t Rows, size_t Room) {
  if (Rows > Room)
    Out.paragraph("Not shown: " + countOf(Rows - Room, "smaller row") +
                      " (--expand)",
                  Style::Faint);
}

static constexpr size_t MostSites = 20;

void Neighbourhood::printSpotList(ArrayRef<SpotTotals> List, SiteNames Names) {
  if (List.empty())
    return;
  Out.endLine();
  size_t Room = Out.FitsNames ? MostSites : List.size();
  printLibraryFunctions(Out, Shown, List.take_front(Room), Names);
  printSmallerRows(Out, List.size(), Room);
}

void Neighbourhood::printSiteList(ArrayRef<SiteTotals> List, StringRef Heading,
                                  SiteNames Names) {
  if (List.empty())
    return;
  Out.endLine();
  size_t Room = Out.FitsNames ? MostSites : List.size();
  printSites(Out, Shown, ArrayRef(List).take_front(Room), Heading, Names);
  printSmallerRows(Out, List.size(), Room);
}

bool Neighbourhood::printLibrarySubjects() {
  std::map<std::string, std::vector<SiteTotals>> ByName;
  for (const SiteTotals &Own : Sites)
    if (Own.Place->Kind == SiteKind::LibraryCall &&
        binary_search(Shown.librarySubjects(), StringRef(Own.Place->Symbol)))
      ByName[siteName(Shown, *Own.Place)].push_back(Own);
  std::vector<std::pair<SiteFigures, StringRef>> Ranked;
  for (const auto &[Name, List] : ByName) {
    Ranked.emplace_back(SiteFigures(), Name);
    for (const SiteTotals &Own : List)
      Ranked.back().first += Own.Figures;
  }
  rankBy(Ranked, [](const auto &One) { return One.first.Work; });
  for (const auto &[Sum, Name] :
       ArrayRef(Ranked).take_front(Options.MostRows)) {
    if (Name != Ranked.front().second)
      Out.endLine();
    Out.title(Name, "  (library)");
    Out.paragraph(countOf(Sum.Count, "call") +
                  (Sum.Bytes ? ", " + formatBytes(Sum.Bytes) : "") + ", work " +
                  formatCount(Sum.Work) +
                  (Sum.Ns ? ", time ~" + formatDuration(Sum.Ns) : ""));
    printSiteList(heaviestSites(Shown, ByName[Name.str()], Figures, 0),
                  "called by", SiteNames::Holder);
  }
  printOmitted(Out, Ranked.size(), Options);

  // What runs inside those calls, or is itself the subject.
  auto IsSubject = [&](StringRef Symbol) {
    return binary_search(Shown.librarySubjects(), Symbol);
  };
  std::vector<SpotTotals> Inside;
  copy_if(Spots, std::back_inserter(Inside), [&](const SpotTotals &Own) {
    const Site &Place = *Own.Place;
    return Place.Inside && Place.Inside->Symbol != Place.Symbol &&
           (IsSubject(Place.Symbol) || IsSubject(Place.Inside->Symbol));
  });
  Inside = heaviestLibraryFunctions(Shown, Inside, {}, 0);
  printSpotList(Inside, SiteNames::Both);
  return !Ranked.empty() || !Inside.empty();
}

void forEachSubject(Screen &Out, const View &Shown, const ListOptions &Options,
                    function_ref<const Totals &(Label)> FiguresOf,
                    function_ref<void(Label)> Print) {
  std::vector<Label> Subjects = Shown.subjectRows();
  erase_if(Subjects,
           [&](Label One) { return FiguresOf(One).isEmpty(Shown.metric()); });
  std::sort(Subjects.begin(), Subjects.end(), [&](Label A, Label B) {
    return ranksBefore(SortKey::Total, Shown.metric(), FiguresOf(A),
                       Shown.rows()[A].Name, FiguresOf(B),
                       Shown.rows()[B].Name);
  });
  if (Subjects.empty())
    Out.paragraph("It has no calls in the chosen threads and focus.");
  for (Label Subject : ArrayRef(Subjects).take_front(Options.MostRows)) {
    if (Subject != Subjects.front())
      Out.endLine();
    Print(Subject);
  }
  printOmitted(Out, Subjects.size(), Options);
}

void printCallers(Screen &Out, const View &Shown, const ListOptions &Options) {
  printWarnings(Out, Shown.profile().Warnings);
  Neighbourhood Around(Out, Shown, Options);
  if (Around.printLibrarySubjects()) {
    if (Shown.subjectRows().empty())
      return;
    Out.endLine();
  }
  forEachSubject(
      Out, Shown, Options,
      [&](Label One) -> const Totals & { return Around.figuresOf(One); },
      [&](Label One) { Around.print(One); });
}

} // namespace ppprofiler
