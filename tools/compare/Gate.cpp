#include "compare/Gate.h"

#include "compare/Statistics.h"
#include "support/Ranking.h"

using namespace llvm;

namespace ppprofiler {

/// A measured figure of a function or a test is judged only if it changed by
/// this part of the whole. Among thousands, chance alone would fail some.
static constexpr uint64_t LeastMeasuredDivisor = 100;
/// A function fails one test alone only if it grew by this part of the test.
/// Tests with random input move their small functions by more than any rule.
static constexpr uint64_t LeastOfTestDivisor = 100;

/// What the figure may grow by.
static double allowance(const GateRule &Rule, const Change &Figure) {
  return std::max(double(Figure.Base) * Rule.Percent / 100,
                  double(Rule.Amount));
}

static bool breaks(const GateRule &Rule, const Change &Figure) {
  return double(Figure.rise()) > allowance(Rule, Figure);
}

static std::vector<Finding> judgeWork(const GateRule &Rule,
                                      const CountChanges &Work) {
  assert(Work.Measure == Metric::Work && "the changes are of another metric");
  std::vector<Finding> Findings;
  for (const NetGrowth &Own :
       concat<const NetGrowth>(ArrayRef(Work.Whole), Work.Functions))
    if (double(Own.Amount) > allowance(Rule, Own.Total) &&
        Own.Amount > Own.Range && (Rule.HasFloor || Own.Amount >= Work.Least))
      Findings.push_back({Own.Row, Verdict::Fail, Own.Total});
  if (Rule.LeastLibraryNs)
    for (const LibraryGrowth &Own : Work.Libraries)
      if (Own.Ns.rise() >= *Rule.LeastLibraryNs &&
          double(Own.TotalNs.rise()) >
              double(Own.TotalNs.Base) * Rule.Percent / 100)
        Findings.push_back({Own.Row, Verdict::Fail, {}, {}, NoLabel, &Own});
  return Findings;
}

static std::vector<Finding> judgeExact(const GateRule &Rule,
                                       const Comparison &Changes) {
  std::vector<Finding> Findings;
  Metric Which = Rule.Measure;
  Change Whole = Changes.Whole.judged(Which);
  for (const FunctionChange &Subject : Changes.Functions) {
    const Change &Figure = Subject.judged(Which);
    if (Which == Metric::Calls && Subject.IsInliningOnly) {
      for (bool IsNew : {false, true})
        Whole[IsNew] = lessOrZero(Whole[IsNew], Figure[IsNew]);
      continue;
    }
    // A new function may only hold what others did before, which the whole
    // program shows. Its calls are new all the same.
    if (!Subject.IsUnplaced && breaks(Rule, Figure) &&
        (Which == Metric::Calls || Subject.calls().Base))
      Findings.push_back({Subject.Row, Verdict::Fail, Figure});
  }
  if (breaks(Rule, Whole))
    Findings.push_back({NoLabel, Verdict::Fail, Changes.Whole.judged(Which)});
  return Findings;
}

/// A new caller of a busy function adds little to its count. Calls that only
/// moved from another caller add nothing.
static void judgeCauses(const Comparison &Changes, RuleResult &Result) {
  assert(Result.Rule.Measure == Metric::Calls && "causes are of calls");
  const GateRule &Rule = Result.Rule;
  for (const Cause &One : Changes.Causes) {
    const EdgeChange &Edge = One.Edge;
    const FunctionChange &Callee = Changes.Functions[Edge.Callee];
    uint64_t Growth =
        std::min(lessOrZero(Edge.Calls.New, Edge.Calls.Base),
                 lessOrZero(Callee.calls().New, Callee.calls().Base));
    if (Edge.Caller == NoLabel ||
        double(Growth) <= allowance(Rule, Edge.Calls) ||
        breaks(Rule, Callee.calls()))
      continue;
    Result.Findings.push_back(
        {Edge.Callee, Verdict::Fail, Edge.Calls, {}, Edge.Caller});
  }
}

static Finding judgeMeasured(const GateRule &Rule,
                             const FunctionChange &Subject,
                             const FunctionChange &Whole) {
  Metric Which = Rule.Measure;
  const Change &Figure = Subject.Total[Which];
  Finding Result{Subject.Row, Verdict::Pass, Figure};
  bool IsWhole = &Subject == &Whole;
  // Time moves between functions with the state of caches, and with where the
  // compiler puts code. That is no loss while the whole is no slower.
  bool IsUntouched = !Subject.calls().grew() &&
                     !Subject.Total[Metric::Work].grew() &&
                     !Whole.Total[Which].grew();
  // The time of a new row is judged in its callers.
  if (!IsWhole &&
      (!Figure.Base || Subject.IsUnplaced || IsUntouched ||
       Figure.size() < Whole.Total[Which].New / LeastMeasuredDivisor))
    return Result;
  double Excess =
      double(Figure.New) - double(Figure.Base) - allowance(Rule, Figure);
  std::optional<double> Noise = noiseOf(Which, Subject, Whole);
  if (!Noise) {
    if (IsWhole || Excess > 0)
      Result.Answer = Verdict::Inconclusive;
    return Result;
  }
  Result.NoiseNs = wholePartOf(*Noise);
  if (Excess > *Noise)
    Result.Answer = Verdict::Fail;
  else if (IsWhole ? Excess > -*Noise
                   : Excess > 0 && double(Figure.size()) > *Noise)
    Result.Answer = Verdict::Inconclusive;
  return Result;
}

/// OverAll has the findings of all tests together. A test shares in those with
/// less proof than it would need to fail alone.
static std::vector<Finding> judgeWorkOfTest(const GateRule &Rule,
                                            const CountChanges &Work,
                                            ArrayRef<Finding> OverAll) {
  auto IsAmong = [](ArrayRef<Finding> Some, Label Row, bool IsOfLibrary) {
    return any_of(Some, [&](const Finding &One) {
      return One.Row == Row && (One.Library != nullptr) == IsOfLibrary;
    });
  };
  std::vector<Finding> Findings = judgeWork(Rule, Work);
  erase_if(Findings, [&](const Finding &One) {
    return One.Row != NoLabel && !One.Library && !Rule.HasFloor &&
           One.Figure.rise() < Work.Whole.Total.Base / LeastOfTestDivisor &&
           !IsAmong(OverAll, One.Row, false);
  });
  for (const LibraryGrowth &Own : Work.LikelyLibraries)
    if (IsAmong(OverAll, Own.Row, true) && !IsAmong(Findings, Own.Row, true))
      Findings.push_back({Own.Row, Verdict::Fail, {}, {}, NoLabel, &Own});
  return Findings;
}

static std::vector<Finding> judgeTest(const GateRule &Rule,
                                      const TestChange &Test,
                                      const FunctionChange &Whole,
                                      ArrayRef<Finding> OverAll) {
  if (Rule.Measure == Metric::Work && Test.Work)
    return judgeWorkOfTest(Rule, *Test.Work, OverAll);
  Finding Found{NoLabel, Verdict::Pass, Test.Whole.judged(Rule.Measure)};
  if (describe(Rule.Measure).Kind == Precision::Measured)
    Found = judgeMeasured(Rule, Test.Whole, Whole);
  else if (breaks(Rule, Found.Figure))
    Found.Answer = Verdict::Fail;
  if (Found.Answer != Verdict::Fail)
    return {};
  return {Found};
}

static void rankFindings(std::vector<Finding> &Findings) {
  rankBy(Findings, [](const Finding &One) {
    return std::tuple(One.Answer, One.Figure.size(), One.Row);
  });
}

static RuleResult applyRule(const GateRule &Rule, const Assessment &Known) {
  RuleResult Result{Rule, Verdict::Pass, {}, {}};
  // A process has one peak, whichever test it falls into.
  bool IsByTest = Rule.Measure != Metric::Peak;
  const Comparison &Changes = IsByTest ? Known.common() : Known.all();
  if (describe(Rule.Measure).Kind == Precision::Measured) {
    for (const FunctionChange &Subject : concat<const FunctionChange>(
             ArrayRef(Changes.Whole), Changes.Functions))
      if (Finding Found = judgeMeasured(Rule, Subject, Changes.Whole);
          Found.Answer != Verdict::Pass)
        Result.Findings.push_back(Found);
  } else if (Rule.Measure == Metric::Work && Known.work()) {
    Result.Findings = judgeWork(Rule, *Known.work());
  } else {
    Result.Findings = judgeExact(Rule, Changes);
  }
  if (Rule.Measure == Metric::Calls)
    judgeCauses(Changes, Result);
  rankFindings(Result.Findings);
  if (!Result.Findings.empty())
    Result.Answer = Result.Findings.front().Answer;

  for (const TestChange &Test : Known.tests()) {
    if (!IsByTest || !Test.Subject.isInBoth())
      continue;
    std::vector<Finding> Findings =
        judgeTest(Rule, Test, Changes.Whole, Result.Findings);
    if (Findings.empty())
      continue;
    rankFindings(Findings);
    Result.Tests.push_back({&Test, std::move(Findings)});
    Result.Answer = Verdict::Fail;
  }
  rankBy(Result.Tests, [&](const FailedTest &One) {
    const LibraryGrowth *Library = One.Findings.front().Library;
    const Change &Figure = Library ? Library->TotalNs
                           : Rule.Measure == Metric::Work
                               ? One.Test->work()
                               : One.Test->Whole.judged(Rule.Measure);
    return double(Figure.New) / double(std::max<uint64_t>(Figure.Base, 1));
  });
  return Result;
}

std::vector<RuleResult> applyGate(ArrayRef<GateRule> Rules,
                                  const Assessment &Known) {
  std::vector<RuleResult> Results;
  for (const GateRule &Rule : Rules)
    Results.push_back(applyRule(Rule, Known));
  return Results;
}

Verdict worstOf(ArrayRef<RuleResult> Results) {
  Verdict Worst = Verdict::Pass;
  for (const RuleResult &Result : Results)
    Worst = std::max(Worst, Result.Answer);
  return Worst;
}

} // namespace ppprofiler
