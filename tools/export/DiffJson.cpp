// A comparison as JSON.

#include "export/Exports.h"

#include "export/ChangeJson.h"
#include "views/Diff.h"

using namespace llvm;

namespace ppprofiler {
namespace {

class DiffJson : ChangeJson {
public:
  DiffJson(raw_ostream &Out, const Diff &Subject)
      : ChangeJson(Out), Subject(Subject),
        Metrics(Subject.Compared.Both.metrics()) {}
  void write(const ListOptions &Options);

private:
  void name(StringRef Key, Label Row) {
    if (Row == NoLabel)
      Json.attribute(Key, nullptr);
    else
      Json.attribute(Key, validUtf8(Subject.nameOf(Row)));
  }

  void edge(const EdgeChange &Edge);
  void function(const FunctionChange &One);
  void rule(const RuleResult &Result);
  void finding(const GateRule &Rule, const Finding &Found);
  void library(const LibraryGrowth &One);
  void test(const TestChange &Test);
  void place(Label Row, SourceLine At);
  void causes(StringRef Key, ArrayRef<LineCause> Causes, Metric Which);
  void lines();

  const Diff &Subject;
  MetricSet Metrics;
};

} // namespace

void DiffJson::edge(const EdgeChange &Edge) {
  name("caller", Edge.Caller);
  name("callee", Edge.Callee);
  sides("calls", Edge.Calls);
  for (Metric Which : Metrics)
    if (describe(Which).hasTotal())
      sides(describe(Which).TotalField, Edge.Total[Which]);
}

void DiffJson::function(const FunctionChange &One) {
  const Function &Source = *Subject.Shown.rows()[One.Row].Source;
  name("name", One.Row);
  Json.attribute("symbol", validUtf8(Source.Symbol));
  Json.attribute("file", validUtf8(Source.File));
  Json.attribute("line", Source.Line);
  for (Metric Which : Metrics) {
    sides(describe(Which).SelfField, One.Self[Which]);
    if (describe(Which).hasTotal())
      sides(describe(Which).TotalField, One.Total[Which]);
  }
  Json.attribute("sampled", One.Sampled.contains(Metric::Time));
  Json.attribute("inlining_only", One.IsInliningOnly);
  Json.attribute("note", noteText(One.Note));
  if (!One.OldName.empty())
    Json.attribute("base_name", validUtf8(One.OldName));
}

void DiffJson::place(Label Row, SourceLine At) {
  name("function", Row);
  Json.attribute("file", validUtf8(At.File));
  Json.attribute("line", At.Number);
}

void DiffJson::library(const LibraryGrowth &One) {
  place(One.Where.Holder, One.Where.At);
  Json.attribute("callee",
                 validUtf8(libraryCallName(Subject.Shown, *One.Where.Place)));
  sides("library_ns", One.Ns);
}

void DiffJson::finding(const GateRule &Rule, const Finding &Found) {
  name("name", Found.Row);
  if (Found.Caller != NoLabel)
    name("caller", Found.Caller);
  Json.attribute("verdict", verdictName(Found.Answer));
  if (Found.Library)
    library(*Found.Library);
  else
    sides(describe(Rule.Measure).judgedField(), Found.Figure);
  if (Found.NoiseNs)
    Json.attribute("noise_ns", *Found.NoiseNs);
}

void DiffJson::rule(const RuleResult &Result) {
  Json.attribute("rule", validUtf8(Result.Rule.Text));
  Json.attribute("verdict", verdictName(Result.Answer));
  objects("findings", Result.Findings,
          [&](const Finding &Found) { finding(Result.Rule, Found); });
}

void DiffJson::test(const TestChange &Test) {
  const TestRuns &Own = Test.Subject;
  std::vector<std::pair<const GateRule *, const Finding *>> Findings;
  for (const RuleResult &Result : Subject.Gate)
    for (const FailedTest &Failed : Result.Tests)
      if (Failed.Test == &Test)
        for (const Finding &Found : Failed.Findings)
          Findings.emplace_back(&Result.Rule, &Found);
  Json.attribute("name", validUtf8(Own.Name));
  Json.attribute("verdict", !Own.Ran.Base      ? "new"
                            : !Own.Ran.New     ? "removed"
                            : Findings.empty() ? "pass"
                                               : "fail");
  if (Metrics.contains(Metric::Work)) {
    BaseAndNew<json::Value> Work{nullptr, nullptr};
    for (bool IsNew : {false, true})
      if (uint64_t Figure = Test.work()[IsNew]; Own.Ran[IsNew])
        Work[IsNew] = Own.Items
                          ? json::Value(double(Figure) / double(Own.Items))
                          : json::Value(Figure);
    sides("work", Work);
  }
  if (Own.Items)
    Json.attribute("items", Own.Items);
  if (Findings.empty())
    return;
  objects("findings", Findings, [&](const auto &One) {
    Json.attribute("rule", validUtf8(One.first->Text));
    finding(*One.first, *One.second);
  });
  if (Test.Work)
    causes("lines", Test.Work->Causes, Metric::Work);
}

void DiffJson::causes(StringRef Key, ArrayRef<LineCause> Causes, Metric Which) {
  objects(Key, Causes, [&](const LineCause &One) {
    place(One.Row, One.At);
    Json.attribute("what", causeText(One, Which));
    if (!One.Callee.empty())
      Json.attribute("callee", validUtf8(One.Callee));
    sides("count", One.Count);
    Json.attribute("metric", describe(Which).Name);
    Json.attribute(Key == "gains" ? "gain" : "growth", One.Amount);
  });
}

void DiffJson::lines() {
  const CountChanges &Work = *Subject.Known.work();
  sides("judged_work", Work.Whole.Total);
  sides("left_out_work", Subject.Known.leftOutWork());
  causes("lines", Subject.Lines->Causes, Subject.Lines->Measure);
  causes("gains", Subject.Lines->Gains, Subject.Lines->Measure);
  objects("libraries", Work.Libraries,
          [&](const LibraryGrowth &One) { library(One); });
  objects("waits", Subject.Lines->Waits, [&](const Polling &One) {
    place(One.Where.Holder, One.Where.At);
    Json.attribute("name",
                   validUtf8(siteName(Subject.Shown, *One.Where.Place)));
    sides("count", One.Count);
  });
}

void DiffJson::write(const ListOptions &Options) {
  const Comparison &Changes = Subject.Known.all();
  Json.objectBegin();
  Json.attribute("version", JsonVersion);
  sides("runs", Subject.Compared.Count);
  for (Metric Which : Metrics)
    sides(describe(Which).judgedField(), Changes.Whole.Total[Which]);
  if (!Subject.Gate.empty())
    Json.attributeObject("gate", [&] {
      Json.attribute("verdict", verdictName(worstOf(Subject.Gate)));
      objects("rules", Subject.Gate, [&](const RuleResult &One) { rule(One); });
      objects("tests", Subject.Known.tests(),
              [&](const TestChange &One) { test(One); });
    });
  if (Subject.Lines)
    lines();
  objects("causes", Changes.Causes, [&](const Cause &One) {
    edge(One.Edge);
    sides("subtree_calls", One.CallsBelow);
    sides("subtree_ns", One.NsBelow);
  });
  objects("functions", Subject.ranked(Options),
          [&](const FunctionChange *One) { function(*One); });
  objects("edges", Changes.Edges, [&](const EdgeChange &One) { edge(One); });
  builds(compareBuilds(Subject.Compared));
  texts("warnings", Subject.Compared.Both.Warnings);
  Json.objectEnd();
}

void writeDiffJson(raw_ostream &Out, const Diff &Subject,
                   const ListOptions &Options) {
  DiffJson(Out, Subject).write(Options);
  Out << '\n';
}

} // namespace ppprofiler
