// What the gate says: of tests, of functions, and of what it left out.

#include "views/DiffSections.h"

#include "support/Ranking.h"
#include "support/Text.h"

using namespace llvm;

namespace ppprofiler {

static Item findingItem(const Diff &Subject, const GateRule &Rule,
                        const Finding &Found, Quoting Quote,
                        uint64_t Items = 0) {
  if (Found.Library)
    return {libraryLine(Subject, *Found.Library, Quote, Items), {}};
  std::string Text = Quote(Subject.nameOf(Found.Row)) + ": ";
  if (Found.Caller != NoLabel)
    Text = Quote(Subject.nameOf(Found.Caller)) + " -> " + Text;
  Text += withPercent(Found.Figure, Rule.Measure, Items);
  if (const MetricDescriptor &Own = describe(Rule.Measure);
      Own.Kind == Precision::Exact)
    return {Text + " " + Own.Name.str(), {}};
  if (Found.NoiseNs)
    return {Text + ", noise " + formatDuration(*Found.NoiseNs), {}};
  return {Text, Found.Row == NoLabel ? "noise cannot be estimated from one "
                                       "run; give each side five or more"
                                     : ""};
}

static Item testItem(const Diff &Subject, const TestChange &Test, Metric Which,
                     Quoting Quote) {
  uint64_t Items = Test.Subject.Items;
  Item Result;
  Result.Text = Quote(Test.Subject.Name) + ": " + describe(Which).Name.str() +
                (Items ? " per item " : " ") +
                withPercent(Which == Metric::Work ? Test.work()
                                                  : Test.Whole.judged(Which),
                            Which, Items);
  if (Test.Work && !Test.Work->Causes.empty() &&
      Test.Work->Causes.front().Amount >= Test.Work->Least)
    Result.Detail = causeLine(Subject, Test.Work->Causes.front(), Metric::Work,
                              Quote, Items);
  return Result;
}

static Item failedTestItem(const Diff &Subject, const GateRule &Rule,
                           const FailedTest &Failed, Quoting Quote) {
  Item Result = testItem(Subject, *Failed.Test, Rule.Measure, Quote);
  if (any_of(Failed.Findings,
             [](const Finding &One) { return One.Row == NoLabel; }))
    return Result;
  // The test's own figure does not show why it fails.
  const Finding &Worst = Failed.Findings.front();
  std::string Why =
      findingItem(Subject, Rule, Worst, Quote, Failed.Test->Subject.Items).Text;
  Result.Detail =
      Worst.Library || Result.Detail.empty() ? Why : Why + "; " + Result.Detail;
  return Result;
}

static Section testsByChange(const Diff &Subject, Quoting Quote) {
  std::vector<const TestChange *> Changed;
  for (const TestChange &Test : Subject.Known.tests())
    if (Test.Work && Test.work().size() >= Test.Work->Least)
      Changed.push_back(&Test);
  rankBy(Changed, [](const TestChange *Test) {
    const Change &Work = Test->work();
    return double(Work.size()) / double(std::max(Work.Base, Work.New));
  });
  Section Part{"Tests whose work changed", Style::Strong, {}};
  for (const TestChange *Test : Changed)
    Part.Items.push_back(testItem(Subject, *Test, Metric::Work, Quote));
  return Part;
}

static void addUnlessEmpty(std::vector<Section> &Sections, Section Part,
                           size_t MostItems) {
  if (!Part.Items.empty())
    Sections.emplace_back(std::move(Part)).limit(MostItems);
}

std::vector<Section> changedTests(const Diff &Subject, size_t MostItems,
                                  Quoting Quote) {
  std::vector<Section> Sections;
  if (Subject.Gate.empty())
    addUnlessEmpty(Sections, testsByChange(Subject, Quote), MostItems);
  for (const RuleResult &Result : Subject.Gate) {
    Section Part{"Tests that fail " + Quote(Result.Rule.Text), Style::Hot, {}};
    for (const FailedTest &Failed : Result.Tests)
      Part.Items.push_back(failedTestItem(Subject, Result.Rule, Failed, Quote));
    addUnlessEmpty(Sections, std::move(Part), MostItems);
  }
  return Sections;
}

static Section waits(const Diff &Subject, Quoting Quote) {
  assert(Subject.Known.work() && "a rule on work needs the metric");
  Section Part{"Not judged: these counts depend on timing, so their loops are "
               "compared per iteration",
               Style::Warning,
               {}};
  for (const auto &[Where, Count] : Subject.Known.work()->Waits)
    Part.Items.push_back({placeOf(Subject, Where.Holder, Where.At, Quote) +
                              Quote(siteName(Subject.Shown, *Where.Place)) +
                              " " + fromTo(Count, Unit::Count),
                          {}});
  return Part;
}

static Section oneSidedTests(const Diff &Subject, bool IsNew, Quoting Quote) {
  Section Part{IsNew ? "New tests" : "Removed tests", Style::Strong, {}};
  for (const TestChange &Test : Subject.Known.tests())
    if (Test.Subject.Ran[IsNew] && !Test.Subject.Ran[!IsNew])
      Part.Items.push_back({Quote(Test.Subject.Name), {}});
  return Part;
}

std::vector<Section> verdicts(const Diff &Subject, size_t MostItems,
                              Quoting Quote) {
  static constexpr Style Looks[] = {Style::Good, Style::Warning, Style::Hot};
  size_t Judged = count_if(Subject.Known.tests(), [](const TestChange &Test) {
    return Test.Subject.isInBoth();
  });
  std::vector<Section> Sections;
  for (bool IsNew : {true, false})
    addUnlessEmpty(Sections, oneSidedTests(Subject, IsNew, Quote), MostItems);
  for (const RuleResult &Result : Subject.Gate) {
    Section Part{"Gate " + Quote(Result.Rule.Text) + ": " +
                     verdictName(Result.Answer).str(),
                 Looks[static_cast<int>(Result.Answer)],
                 {}};
    if (Judged)
      Part.Heading += " (" + formatCount(Result.Tests.size()) + " of " +
                      countOf(Judged, "test") + " failed)";
    for (const Finding &Found : Result.Findings)
      Part.Items.push_back(findingItem(Subject, Result.Rule, Found, Quote));
    Sections.emplace_back(std::move(Part)).limit(MostItems);
    if (Result.Rule.Measure == Metric::Work)
      addUnlessEmpty(Sections, waits(Subject, Quote), MostItems);
  }
  return Sections;
}

} // namespace ppprofiler
