#include "compare/Gate.h"

#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>

using namespace llvm;

namespace ppprofiler {

static bool isTime(const GateRule &Rule) {
  return describe(Rule.Measure).In == Unit::Nanoseconds;
}

static std::optional<GateRule> parseRule(StringRef Text) {
  auto [Measure, Limit] = Text.split('>');
  Measure = Measure.trim();
  Limit = Limit.trim();
  GateRule Rule;
  Rule.Text = (Measure + ">" + Limit).str();
  std::optional<Metric> Named = metricNamed(Measure);
  if (!Named)
    return std::nullopt;
  Rule.Measure = *Named;
  if (Limit.consume_back("%")) {
    if (Limit.rtrim().getAsDouble(Rule.Percent) ||
        !(Rule.Percent >= 0 && Rule.Percent < 1e9))
      return std::nullopt;
  } else if (isTime(Rule)) {
    std::optional<uint64_t> Ns = parseDuration(Limit);
    if (!Ns)
      return std::nullopt;
    Rule.Amount = *Ns;
  } else if (Limit.getAsInteger(10, Rule.Amount)) {
    return std::nullopt;
  }
  return Rule;
}

Expected<std::vector<GateRule>> parseGate(StringRef FailOn,
                                          StringRef MinDelta) {
  std::optional<uint64_t> LeastCount;
  // Less than this is lost in the scheduling of any shared machine.
  uint64_t LeastNs = 1000000;
  SmallVector<StringRef> Deltas;
  MinDelta.split(Deltas, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  for (StringRef Text : Deltas) {
    if (uint64_t Count = 0; !Text.trim().getAsInteger(10, Count)) {
      LeastCount = Count;
      continue;
    }
    std::optional<uint64_t> Ns = parseDuration(Text);
    if (!Ns)
      return failure("--min-delta: '" + Text +
                     "' is neither a number of calls nor a time such as 5ms");
    LeastNs = *Ns;
  }

  std::vector<GateRule> Rules;
  for (StringRef Text : split(FailOn, ',')) {
    std::optional<GateRule> Rule = parseRule(Text);
    if (!Rule)
      return failure("--fail-on: '" + Text +
                     "' is not a rule; write work>10%, calls>1000, time>20% "
                     "or time>5ms, in quotes. The metrics are " +
                     metricNames());
    Rule->HasFloor = LeastCount || Rule->Amount;
    Rule->Amount = std::max(
        Rule->Amount,
        lessOrZero(isTime(*Rule) ? LeastNs : LeastCount.value_or(1), 1));
    Rules.push_back(*Rule);
  }
  return Rules;
}

/// What the figure may grow by.
static double allowance(const GateRule &Rule, const Change &Figure) {
  return std::max(double(Figure.Base) * Rule.Percent / 100,
                  double(Rule.Amount));
}

static Finding judgeExact(const GateRule &Rule, const FunctionChange &Subject) {
  assert(describe(Rule.Measure).Kind != Precision::Measured &&
         "a measured figure has noise");
  const Change &Figure = Subject.judged(Rule.Measure);
  // A new function may only hold what others did before, which the whole
  // program shows. Its calls are new all the same.
  bool IsExempt = Rule.Measure == Metric::Calls
                      ? Subject.IsInliningOnly
                      : Subject.Row != NoLabel && !Subject.calls().Base;
  bool Breaks = Figure.grew() && !IsExempt &&
                double(Figure.size()) > allowance(Rule, Figure);
  return {Subject.Row, Breaks ? Verdict::Fail : Verdict::Pass, Figure, {}};
}

uint64_t leastNotableWork(const CountChanges &Work) {
  return std::max<uint64_t>(1000, Work.Whole.Total.Base / 10000);
}

static Finding judgeWork(const GateRule &Rule, const FunctionChange &Subject,
                         const CountChanges &Work) {
  assert(Work.Measure == Metric::Work && "the changes are of another metric");
  const NetGrowth &Own =
      Subject.Row == NoLabel ? Work.Whole : Work.Functions[Subject.Row];
  // Repeats show how far a program differs from itself.
  uint64_t Range = 0;
  for (bool IsNew : {false, true}) {
    ArrayRef<uint64_t> Runs = Subject.TotalOfRuns[Metric::Work][IsNew];
    assert(!Runs.empty() && "each side has a run");
    Range = std::max(Range, *max_element(Runs) - *min_element(Runs));
  }
  bool Breaks = double(Own.Amount) > allowance(Rule, Own.Total) &&
                Own.Amount > Range &&
                (Rule.HasFloor || Own.Amount >= leastNotableWork(Work));
  return {Subject.Row, Breaks ? Verdict::Fail : Verdict::Pass, Own.Total, {}};
}

/// The variance of the mean of some runs.
static double squaredError(ArrayRef<uint64_t> RunNs, uint64_t MeanNs) {
  assert(RunNs.size() > 1 && "one run has no variance");
  double Squares = 0;
  for (uint64_t Ns : RunNs)
    Squares += (double(Ns) - double(MeanNs)) * (double(Ns) - double(MeanNs));
  return Squares / double(RunNs.size() - 1) / double(RunNs.size());
}

/// Of one run's estimate of Ns, if each sample falls there by chance.
static double samplingVariance(uint64_t Ns, uint64_t WholeNs,
                               uint64_t PeriodNs) {
  return double(PeriodNs) *
         double(shareOf(Ns, lessOrZero(WholeNs, Ns), WholeNs));
}

/// Welch's interval, which chance leaves on a given side once in a hundred.
static double noiseNs(Metric Which, const FunctionChange &Subject,
                      const FunctionChange &Whole) {
  // Student's t at 99%, by degrees of freedom from 1; the last serves all
  // above.
  static constexpr double Quantiles[] = {31.82, 6.97, 4.54, 3.75, 3.37, 3.14,
                                         3.00,  2.90, 2.82, 2.76, 2.72, 2.68,
                                         2.65,  2.62, 2.60, 2.58};
  double Variance = 0;
  double Spread = 0;
  for (bool IsNew : {false, true}) {
    ArrayRef<uint64_t> RunNs = Subject.TotalOfRuns[Which][IsNew];
    double Own = squaredError(RunNs, Subject.Total[Which][IsNew]);
    // A few runs may agree by chance on how few samples a function gets.
    if (Subject.TotalSampled.contains(Which) &&
        describe(Which).In == Unit::Nanoseconds)
      Own = std::max(Own, samplingVariance(Subject.Total[Which][IsNew],
                                           Whole.Total[Which][IsNew],
                                           Subject.SamplePeriodNs) /
                              double(RunNs.size()));
    Variance += Own;
    Spread += Own * Own / double(RunNs.size() - 1);
  }
  if (Variance <= 0)
    return 0;
  double Freedom = std::clamp(Variance * Variance / Spread, 1.0,
                              double(std::size(Quantiles)));
  return Quantiles[size_t(Freedom) - 1] * std::sqrt(Variance);
}

static Finding judgeMeasured(const GateRule &Rule,
                             const FunctionChange &Subject,
                             const FunctionChange &Whole) {
  Metric Which = Rule.Measure;
  Finding Result{Subject.Row, Verdict::Pass, Subject.Total[Which], {}};
  bool IsWhole = Subject.Row == NoLabel;
  // Among thousands of small functions, chance alone would fail some. The time
  // of a new row is judged in its callers.
  if (!IsWhole && (!Subject.Total[Which].Base ||
                   Subject.Total[Which].size() < Whole.Total[Which].New / 100))
    return Result;
  double ExcessNs = double(Subject.Total[Which].New) -
                    double(Subject.Total[Which].Base) -
                    allowance(Rule, Subject.Total[Which]);
  if (Subject.TotalOfRuns[Which].Base.size() < 2 ||
      Subject.TotalOfRuns[Which].New.size() < 2) {
    if (IsWhole || ExcessNs > 0)
      Result.Answer = Verdict::Inconclusive;
    return Result;
  }
  double Noise = noiseNs(Which, Subject, Whole);
  Result.NoiseNs = uint64_t(std::min(Noise, 1e18));
  if (ExcessNs > Noise)
    Result.Answer = Verdict::Fail;
  else if (IsWhole
               ? ExcessNs > -Noise
               : ExcessNs > 0 && double(Subject.Total[Which].size()) > Noise)
    Result.Answer = Verdict::Inconclusive;
  return Result;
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
        judgeExact(Rule, Callee).Answer == Verdict::Fail)
      continue;
    Result.Answer = Verdict::Fail;
    Result.Findings.push_back(
        {Edge.Callee, Verdict::Fail, Edge.Calls, {}, Edge.Caller});
  }
}

static RuleResult applyRule(const GateRule &Rule, const Comparison &Changes) {
  RuleResult Result{Rule, Verdict::Pass, {}};
  auto Judge = [&](const FunctionChange &Subject) {
    Finding Found = describe(Rule.Measure).Kind == Precision::Measured
                        ? judgeMeasured(Rule, Subject, Changes.Whole)
                    : Rule.Measure == Metric::Work && Changes.Work
                        ? judgeWork(Rule, Subject, *Changes.Work)
                        : judgeExact(Rule, Subject);
    Result.Answer = std::max(Result.Answer, Found.Answer);
    if (Found.Answer != Verdict::Pass)
      Result.Findings.push_back(Found);
  };
  FunctionChange Whole = Changes.Whole;
  for (const FunctionChange &Subject : Changes.Functions) {
    if (!Subject.IsUnplaced)
      Judge(Subject);
    if (!Subject.IsInliningOnly)
      continue;
    Change &Calls = Whole.Self.edit(Metric::Calls);
    Calls.Base = lessOrZero(Calls.Base, Subject.calls().Base);
    Calls.New = lessOrZero(Calls.New, Subject.calls().New);
  }
  Judge(Whole);
  if (Rule.Measure == Metric::Calls)
    judgeCauses(Changes, Result);
  std::sort(Result.Findings.begin(), Result.Findings.end(),
            [](const Finding &A, const Finding &B) {
              return std::tuple(A.Answer, A.Figure.size(), A.Row) >
                     std::tuple(B.Answer, B.Figure.size(), B.Row);
            });
  return Result;
}

std::vector<RuleResult> applyGate(ArrayRef<GateRule> Rules,
                                  const Comparison &Changes) {
  std::vector<RuleResult> Results;
  for (const GateRule &Rule : Rules)
    Results.push_back(applyRule(Rule, Changes));
  return Results;
}

Verdict worstOf(ArrayRef<RuleResult> Results) {
  Verdict Worst = Verdict::Pass;
  for (const RuleResult &Result : Results)
    Worst = std::max(Worst, Result.Answer);
  return Worst;
}

} // namespace ppprofiler
