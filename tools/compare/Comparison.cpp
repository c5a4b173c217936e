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

static void addRun(FunctionChange &Sum, bool IsNew, const Totals &Figures,
                   MetricSet Metrics) {
  for (Metric Which : Metrics) {
    Sum.Self.edit(Which)[IsNew] += Figures.self(Which);
    Sum.Total.edit(Which)[IsNew] += Figures.total(Which);
    if (describe(Which).Kind == Precision::Measured) {
      Sum.TotalOfRuns.edit(Which)[IsNew].push_back(Figures.total(Which));
      Sum.SelfOfRuns.edit(Which)[IsNew].push_back(Figures.self(Which));
    }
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

static void addWholeRun(const Runs &Compared, MetricSet Metrics,
                        const View &Shown, size_t Run,
                        ArrayRef<const CallTree *> Parts,
                        const CallTree &Reshaped, FunctionChange &Sum) {
  Totals Whole;
  for (Metric Which : Metrics.without({Metric::Calls}))
    Whole.Amounts.edit(Which) = {Reshaped.sum(Which), Reshaped.sum(Which)};
  uint64_t Calls = 0;
  for (const CallTree *Tree : Parts)
    Calls += Shown.callsIn(*Tree);
  Whole.Amounts.edit(Metric::Calls) = {Calls, Calls};
  addRun(Sum, Compared.isNew(Run), Whole, Metrics);
}

FunctionChange compareWholes(const Runs &Compared, const View &Shown,
                             const RunTrees &Trees) {
  MetricSet Metrics = Compared.Both.metrics();
  FunctionChange Whole;
  for (auto [Run, Parts] : enumerate(Trees))
    addWholeRun(Compared, Metrics, Shown, Run, Parts, Shown.reshape(Parts),
                Whole);
  takeMeans(Whole, Compared, Metrics);
  return Whole;
}

static void compareFunctions(const Runs &Compared, const View &Shown,
                             const RunTrees &Trees, Comparison &Result) {
  MetricSet Metrics = Compared.Both.metrics();
  Result.Functions.resize(Shown.rows().size());
  for (auto [Run, Parts] : enumerate(Trees)) {
    CallTree Tree = Shown.reshape(Parts);
    std::vector<Totals> Figures = totalsByLabel(Tree, Shown.rows().size());
    for (auto [Sum, Own] : zip(Result.Functions, Figures))
      addRun(Sum, Compared.isNew(Run), Own, Metrics);
    addWholeRun(Compared, Metrics, Shown, Run, Parts, Tree, Result.Whole);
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
                                const RunTrees &Parts, Comparison &Result) {
  std::vector<bool> OneSided(Result.Functions.size());
  for (const FunctionChange &Subject : Result.Functions)
    OneSided[Subject.Row] = isOneSided(Subject);
  if (!is_contained(OneSided, true))
    return;
  View Common = Shown;
  Common.hideRows(OneSided);
  Comparison Through;
  Through.Edges = compareEdges(treesOfSides(Parts, Compared.Count.Base, Common),
                               Compared, OneSided.size());

  std::vector<bool> ChangesWork(OneSided.size());
  BaseAndNew<CallTree> Trees = treesOfSides(Parts, Compared.Count.Base, Shown);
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

std::vector<bool> inliningOnlyRows(const Comparison &Changes) {
  std::vector<bool> InliningOnly(Changes.Functions.size());
  for (const FunctionChange &Subject : Changes.Functions)
    InliningOnly[Subject.Row] = Subject.IsInliningOnly;
  return InliningOnly;
}

Comparison compare(const Runs &Compared, const View &Shown,
                   const RunTrees &Trees) {
  assert(&Shown.profile() == &Compared.Both && "the view is of other runs");
  assert(Compared.Count.Base && Compared.Count.New && "each side has a run");
  Comparison Result;
  compareFunctions(Compared, Shown, Trees, Result);
  findInliningChanges(Compared, Shown, Trees, Result);

  View Real = Shown;
  Real.hideRows(inliningOnlyRows(Result));
  BaseAndNew<CallTree> Sides = treesOfSides(Trees, Compared.Count.Base, Real);
  Result.Edges = compareEdges(Sides, Compared, Shown.rows().size());
  addNotes(Compared, Shown, Result);
  Result.Causes = findCauses(Sides, Compared.Count, Result, Shown);
  return Result;
}

} // namespace ppprofiler
