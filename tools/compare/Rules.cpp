#include "compare/Rules.h"

#include "model/CallTree.h"
#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"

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
    if (Rule->Measure == Metric::Work && Text.contains('%'))
      Rule->LeastLibraryNs = LeastNs;
    Rule->HasFloor = LeastCount || Rule->Amount;
    Rule->Amount = std::max(
        Rule->Amount,
        lessOrZero(isTime(*Rule) ? LeastNs : LeastCount.value_or(1), 1));
    Rules.push_back(*Rule);
  }
  return Rules;
}

} // namespace ppprofiler
