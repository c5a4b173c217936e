// Who calls a function, and what it calls.

#include "views/Views.h"

#include "support/Text.h"

using namespace llvm;

namespace ppprofiler {
namespace {

struct Neighbour {
  /// NoLabel where a thread starts.
  Label Other;
  Totals Figures;
};

class Neighbourhood {
public:
  Neighbourhood(Screen &Out, const View &Shown, const ListOptions &Options)
      : Out(Out), Shown(Shown), Options(Options), Tree(Shown.tree()),
        Figures(totalsByLabel(Tree, Shown.rows().size())),
        Edges(totalsByEdge(Tree, Shown.rows().size())) {}

  const Totals &figuresOf(Label Subject) const { return Figures[Subject]; }
  void print(Label Subject);

private:
  StringRef nameOf(Label Other) const {
    return Other == NoLabel ? "(start of a thread, or of the focus)"
                            : StringRef(Shown.rows()[Other].Name);
  }
  std::vector<Neighbour> calleesOf(Label Subject) const;
  void printList(StringRef Heading, std::vector<Neighbour> List, Label Subject);

  Screen &Out;
  const View &Shown;
  const ListOptions &Options;
  CallTree Tree;
  std::vector<Totals> Figures;
  std::vector<EdgeTotals> Edges;
};

} // namespace

/// Each moment goes to the callee of the subject's innermost call, so the
/// callees' times and the subject's own add up to its total.
std::vector<Neighbour> Neighbourhood::calleesOf(Label Subject) const {
  std::vector<Totals> ByCallee(Figures.size());
  std::vector<Label> Through(Tree.size(), NoLabel);
  for (NodeId Index = 1; Index < Tree.size(); ++Index) {
    const CallNode &Node = Tree.Nodes[Index];
    if (Node.Callee == Subject)
      continue;
    bool IsCallee = Tree.Nodes[Node.Parent].Callee == Subject;
    Through[Index] = IsCallee ? Node.Callee : Through[Node.Parent];
    if (Through[Index] == NoLabel)
      continue;
    ByCallee[Through[Index]].TotalNs += Node.SelfNs;
    ByCallee[Through[Index]].TotalSampled |= IsCallee && Node.TotalSampled;
  }
  for (const EdgeTotals &Edge : Edges)
    if (Edge.Caller == Subject)
      ByCallee[Edge.Callee].Calls = Edge.Calls;
  std::vector<Neighbour> Callees;
  for (Label Callee = 0; Callee < ByCallee.size(); ++Callee)
    if (!ByCallee[Callee].isEmpty())
      Callees.push_back({Callee, ByCallee[Callee]});
  return Callees;
}

void Neighbourhood::printList(StringRef Heading, std::vector<Neighbour> List,
                              Label Subject) {
  if (List.empty())
    return;
  std::sort(List.begin(), List.end(), [&](const auto &A, const auto &B) {
    return ranksBefore(Options.Key, A.Figures, nameOf(A.Other), B.Figures,
                       nameOf(B.Other));
  });
  uint64_t WholeNs = Figures[Subject].TotalNs;
  size_t Before = List.size();
  erase_if(List, [&](const Neighbour &One) {
    return One.Figures.TotalNs < percentOf(Options.MinPercent, WholeNs);
  });
  Table Lines{{"share"},
              {"time"},
              {"calls"},
              {Heading, Table::Name},
              {"location", Table::Remark}};
  for (const auto &[Other, Own] : List)
    Lines.add({formatPercent(Own.TotalNs, WholeNs),
               timeText(Own.TotalNs, Own.TotalSampled),
               formatCount(Own.Calls),
               nameOf(Other).str() + (Other == Subject ? " (itself)" : ""),
               {Other == NoLabel ? "" : locationOf(*Shown.rows()[Other].Source),
                Style::Faint}});
  Out.endLine();
  Lines.print(Out);
  if (List.size() < Before)
    Out.line("Not shown: " + countOf(Before - List.size(), "smaller row") +
                 " (--min-percent=0)",
             Style::Faint);
}

void Neighbourhood::print(Label Subject) {
  const Row &Own = Shown.rows()[Subject];
  const Totals &Sum = Figures[Subject];
  Out.write(printable(Own.Name), Style::Strong);
  std::string Place = locationOf(*Own.Source);
  Out.line(Place.empty() ? "" : "  " + Place, Style::Faint);
  Out.paragraph(countOf(Sum.Calls, "call") + ", total " +
                timeText(Sum.TotalNs, Sum.TotalSampled) + " (" +
                formatPercent(Sum.TotalNs, Tree.sum(&CallNode::SelfNs)) +
                " of all), self " + timeText(Sum.SelfNs, Sum.SelfSampled));

  std::vector<Neighbour> Callers;
  for (const EdgeTotals &Edge : Edges)
    if (Edge.Callee == Subject)
      Callers.push_back(
          {Edge.Caller,
           {Edge.Calls, 0, Edge.TotalNs, 0, false, Edge.IsSampled}});
  printList("called by", std::move(Callers), Subject);
  printList("calls to", calleesOf(Subject), Subject);
}

void printCallers(Screen &Out, const View &Shown, const ListOptions &Options) {
  printWarnings(Out, Shown.profile().Warnings);
  Neighbourhood Around(Out, Shown, Options);
  std::vector<Label> Subjects = Shown.subjectRows();
  erase_if(Subjects,
           [&](Label One) { return Around.figuresOf(One).isEmpty(); });
  std::sort(Subjects.begin(), Subjects.end(), [&](Label A, Label B) {
    return ranksBefore(SortKey::Total, Around.figuresOf(A),
                       Shown.rows()[A].Name, Around.figuresOf(B),
                       Shown.rows()[B].Name);
  });
  if (Subjects.empty())
    Out.line("It has no calls in the chosen threads and focus.");
  for (Label Subject : ArrayRef(Subjects).take_front(Options.MostRows)) {
    if (Subject != Subjects.front())
      Out.endLine();
    Around.print(Subject);
  }
  if (Subjects.size() > Options.MostRows)
    Out.line("Not shown: " +
                 countOf(Subjects.size() - Options.MostRows, "more function") +
                 " of that name (--limit=N)",
             Style::Faint);
}

} // namespace ppprofiler
