#include "compare/Assessment.h"

using namespace llvm;

namespace ppprofiler {

Assessment::Assessment(const Runs &Compared, const View &Shown)
    : Compared(Compared), Shown(Shown), OwnCode(Shown.withoutLibrary()),
      Parts(divideByTest(Compared, Shown)),
      Trees(treesOfRuns(Compared, Shown.threads())),
      All(compare(Compared, Shown, Trees)) {
  if (Parts.Common) {
    Trees = *Parts.Common;
    Common = compare(Compared, Shown, Trees);
  }
  MetricSet Metrics = Compared.Both.metrics();
  Options.IsFlat = lacksPaths(Compared);
  Options.Items = Parts.RegionItems;
  if (Metrics.contains(Metric::Cpu))
    Options.Libraries.emplace(Compared.Both);
  if (Metrics.contains(Metric::Work)) {
    for (const TestRuns &Test : Parts.Tests)
      if (Test.IsScaled && Test.isInBoth())
        Options.Scaled += Shown.reshape(Test.Trees.front()).sum(Metric::Work);
    Work = counts(Metric::Work);
  }
  assessTests();
}

CountChanges Assessment::counts(Metric Which) const {
  return compareCounts(Trees, Compared.Count, OwnCode, Which, Options);
}

Change Assessment::leftOutWork() const {
  Change LeftOut;
  for (bool IsNew : {false, true})
    LeftOut[IsNew] = Work ? lessOrZero(All.Whole.Total[Metric::Work][IsNew],
                                       Work->Whole.Total[IsNew])
                          : 0;
  return LeftOut;
}

void Assessment::assessTests() {
  if (Parts.Tests.empty())
    return;
  View Real = Shown;
  Real.hideRows(inliningOnlyRows(common()));
  CountOptions ForTest = Options;
  ForTest.Slowdown = Work ? Work->Slowdown : 1;
  ForTest.FindsGains = false;
  for (const TestRuns &Subject : Parts.Tests) {
    TestChange &Test = Tests.emplace_back();
    Test.Subject = Subject;
    Test.Whole = compareWholes(Compared, Real, Subject.Trees);
    if (!Work || !Subject.isInBoth())
      continue;
    ForTest.Items = Subject.Items ? ArrayRef<Change>() : Options.Items;
    ForTest.Scaled = Subject.IsScaled ? Test.Whole.Total[Metric::Work].Base : 0;
    Test.Work = compareCounts(Subject.Trees, Compared.Count, OwnCode,
                              Metric::Work, ForTest);
  }
}

} // namespace ppprofiler
