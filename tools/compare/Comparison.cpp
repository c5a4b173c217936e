#include "compare/Comparison.h"

#include <map>

using namespace llvm;

namespace ppprofiler {

const EdgeChange *Comparison::edge(Label Caller, Label Callee) const {
  auto Found = partition_point(Edges, [&](const EdgeChange &Edge) {
    return std::pair(Edge.Caller, Edge.Callee) < std::pair(Caller, Callee);
  });
  if (Found == Edges.end() || Found->Caller != Caller ||
      Found->Callee != Callee)
    return nullptr;
  return &*Found;
}

static CallTree treeOfRuns(const Runs &Compared, const View &Shown,
                           function_ref<bool(size_t)> IsWanted) {
  std::vector<size_t> Threads;
  for (size_t Index : Shown.threads())
    if (IsWanted(Compared.runOf(Compared.Both.Threads[Index])))
      Threads.push_back(Index);
  return Shown.treeOf(Threads);
}

static BaseAndNew<CallTree> treesOfSides(const Runs &Compared,
                                         const View &Shown) {
  BaseAndNew<CallTree> Trees;
  for (bool IsNew : {false, true})
    Trees[IsNew] = treeOfRuns(Compared, Shown, [&](size_t Run) {
      return Compared.isNew(Run) == IsNew;
    });
  return Trees;
}

static void addRun(FunctionChange &Sum, bool IsNew, const Totals &Figures,
                   MetricSet Metrics) {
  for (Metric Which : Metrics) {
    Sum.Self.edit(Which)[IsNew] += Figures.self(Which);
    Sum.Total.edit(Which)[IsNew] += Figures.total(Which);
    if (describe(Which).Kind == Precision::Measured || Which == Metric::Work)
      Sum.TotalOfRuns.edit(Which)[IsNew].push_back(Figures.total(Which));
  }
  Sum.Sampled |= Figures.SelfSampled;
  Sum.Sampled |= Figures.TotalSampled;
  Sum.TotalSampled |= Figures.TotalSampled;
  Sum.SamplePeriodNs =
      std::max(Sum.SamplePeriodNs, Figures.TotalChance.PeriodNs);
}

static void takeMeans(FunctionChange &Sum, const Runs &Compared,
                      MetricSet Metrics) {
  for (Metric Which : Metrics)
    for (Change *Figure : {&Sum.Self.edit(Which), &Sum.Total.edit(Which)})
      for (bool IsNew : {false, true})
        (*Figure)[IsNew] = meanOf((*Figure)[IsNew], Compared.Count[IsNew]);
}

static void compareFunctions(const Runs &Compared, const View &Shown,
                             Comparison &Result) {
  MetricSet Metrics = Compared.Both.metrics();
  Result.Functions.resize(Shown.rows().size());
  for (size_t Run = 0; Run < Compared.Count.Base + Compared.Count.New; ++Run) {
    CallTree Tree =
        treeOfRuns(Compared, Shown, [&](size_t Own) { return Own == Run; });
    std::vector<Totals> Figures = totalsByLabel(Tree, Shown.rows().size());
    for (auto [Sum, Own] : zip(Result.Functions, Figures))
      addRun(Sum, Compared.isNew(Run), Own, Metrics);
    Totals Whole;
    for (Metric Which : Metrics)
      Whole.Amounts.edit(Which) = {Tree.sum(Which), Tree.sum(Which)};
    addRun(Result.Whole, Compared.isNew(Run), Whole, Metrics);
  }
  takeMeans(Result.Whole, Compared, Metrics);
  for (auto [Index, Sum] : enumerate(Result.Functions)) {
    Sum.Row = static_cast<Label>(Index);
    Sum.IsUnplaced = Shown.isUnplaced(Sum.Row);
    takeMeans(Sum, Compared, Metrics);
  }
}

static std::vector<EdgeChange> compareEdges(const BaseAndNew<CallTree> &Trees,
                                            const Runs &Compared, size_t Rows) {
  std::map<std::pair<Label, Label>, EdgeChange> ByEnds;
  for (bool IsNew : {false, true}) {
    for (const EdgeTotals &Own : totalsByEdge(Trees[IsNew], Rows)) {
      EdgeChange &Edge = ByEnds[{Own.Caller, Own.Callee}];
      Edge.Caller = Own.Caller;
      Edge.Callee = Own.Callee;
      Edge.Calls[IsNew] = meanOf(Own.Calls, Compared.Count[IsNew]);
      for (Metric Which : Trees[IsNew].metrics())
        Edge.Total.edit(Which)[IsNew] =
            meanOf(Own.Total[Which], Compared.Count[IsNew]);
    }
  }
  auto Edges = make_second_range(ByEnds);
  return {Edges.begin(), Edges.end()};
}

static bool isOneSided(const FunctionChange &Subject) {
  return !Subject.calls().Base != !Subject.calls().New;
}

/// A profile does not say what the inliner did. But if the edges that pass
/// through a row that came or went keep their counts, no work changed with it.
static void findInliningChanges(const Runs &Compared, const View &Shown,
                                Comparison &Result) {
  std::vector<bool> OneSided(Result.Functions.size());
  for (const FunctionChange &Subject : Result.Functions)
    OneSided[Subject.Row] = isOneSided(Subject);
  if (!is_contained(OneSided, true))
    return;
  View Common = Shown;
  Common.hideRows(OneSided);
  Comparison Through;
  Through.Edges =
      compareEdges(treesOfSides(Compared, Common), Compared, OneSided.size());

  std::vector<bool> ChangesWork(OneSided.size());
  BaseAndNew<CallTree> Trees = treesOfSides(Compared, Shown);
  for (const CallTree *Tree : {&Trees.Base, &Trees.New}) {
    for (NodeId Index = 1; Index < Tree->size(); ++Index) {
      const CallNode &Node = Tree->Nodes[Index];
      if (OneSided[Node.Callee] || !Tree->calls(Index))
        continue;
      std::vector<Label> Between;
      const CallNode *Caller = &Tree->Nodes[Node.Parent];
      for (; Caller->Callee != NoLabel && OneSided[Caller->Callee];
           Caller = &Tree->Nodes[Caller->Parent])
        Between.push_back(Caller->Callee);
      const EdgeChange *Edge = Through.edge(Caller->Callee, Node.Callee);
      for (Label Passed : Between) {
        ChangesWork[Passed] =
            ChangesWork[Passed] || !Edge || Edge->Calls.size();
        Result.Functions[Passed].IsInliningOnly = !ChangesWork[Passed];
      }
    }
  }
}

static InliningNote noteOn(const FunctionChange &Subject, const Row &Shown,
                           const BaseAndNew<bool> &HasInlinedCopies,
                           bool IsLeaf) {
  bool Came = Subject.calls().grew();
  if (Subject.IsInliningOnly)
    return Came ? InliningNote::SplitOut : InliningNote::MergedIn;
  if (isOneSided(Subject)) {
    // The making of objects is news in itself.
    if (!IsLeaf || NameParts(*Shown.Source).Role != NameParts::Kind::Plain ||
        Shown.Source->Symbol.empty())
      return InliningNote::None;
    return Came ? InliningNote::NewOrNoLongerInlined
                : InliningNote::GoneOrNowInlined;
  }
  if (Subject.calls().Base && HasInlinedCopies.Base != HasInlinedCopies.New)
    return HasInlinedCopies.New ? InliningNote::NowInlined
                                : InliningNote::NoLongerInlined;
  return InliningNote::None;
}

static void addNotes(const Runs &Compared, const View &Shown,
                     Comparison &Result) {
  std::vector<BaseAndNew<bool>> HasInlinedCopies(Result.Functions.size());
  for (auto [Subject, Run] :
       zip(Compared.Both.Processes, Compared.RunOfProcess))
    for (Label Inlined : Subject.InlinedFunctions)
      if (Label Index = Shown.rowOf(Inlined); Index != NoLabel)
        HasInlinedCopies[Index][Compared.isNew(Run)] = true;
  std::vector<bool> CallsCommonRows(Result.Functions.size());
  for (const EdgeChange &Edge : Result.Edges)
    if (Edge.Caller != NoLabel && !isOneSided(Result.Functions[Edge.Callee]))
      CallsCommonRows[Edge.Caller] = true;
  for (FunctionChange &Subject : Result.Functions)
    Subject.Note =
        noteOn(Subject, Shown.rows()[Subject.Row],
               HasInlinedCopies[Subject.Row], !CallsCommonRows[Subject.Row]);
  for (const auto &[Renamed, Old] : Compared.Renamed)
    if (Label Index = Shown.rowOf(Renamed);
        Index != NoLabel && !Shown.rows()[Index].Source->Symbol.empty()) {
      Result.Functions[Index].OldName = Old.Name;
      Result.Functions[Index].IsRenamed =
          NameParts(Old).Qualified !=
          NameParts(Compared.Both.Functions[Renamed]).Qualified;
    }
}

bool lacksPaths(const Runs &Compared) {
  BaseAndNew<bool> HasFlatCode = {};
  for (auto [Subject, Run] :
       zip(Compared.Both.Processes, Compared.RunOfProcess)) {
    if (Subject.Losses & format::LossPaths)
      return true;
    HasFlatCode[Compared.isNew(Run)] |= Subject.HasFlatCode;
  }
  return HasFlatCode.Base != HasFlatCode.New;
}

CountChanges compareCounts(const Runs &Compared, const View &Shown,
                           Metric Which) {
  assert(&Shown.profile() == &Compared.Both && "the view is of other runs");
  // How the standard library divides its work is no concern of the user's.
  View Own = Shown.withoutLibrary();
  return findGrowth(comparePaths(treesOfSides(Compared, Own), Compared.Count,
                                 Own, Which, lacksPaths(Compared)),
                    Own, Which);
}

Comparison compare(const Runs &Compared, const View &Shown) {
  assert(&Shown.profile() == &Compared.Both && "the view is of other runs");
  assert(Compared.Count.Base && Compared.Count.New && "each side has a run");
  Comparison Result;
  compareFunctions(Compared, Shown, Result);
  findInliningChanges(Compared, Shown, Result);

  std::vector<bool> InliningOnly(Result.Functions.size());
  for (const FunctionChange &Subject : Result.Functions)
    InliningOnly[Subject.Row] = Subject.IsInliningOnly;
  View Real = Shown;
  Real.hideRows(InliningOnly);
  BaseAndNew<CallTree> Trees = treesOfSides(Compared, Real);
  Result.Edges = compareEdges(Trees, Compared, InliningOnly.size());
  addNotes(Compared, Shown, Result);
  Result.Causes = findCauses(Trees, Compared.Count, Result, Shown);
  if (Compared.Both.metrics().contains(Metric::Work))
    Result.Work = compareCounts(Compared, Shown, Metric::Work);
  return Result;
}

} // namespace ppprofiler
