// A comparison as JSON.

#include "export/Exports.h"

#include "support/Text.h"
#include "views/Diff.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace ppprofiler {
namespace {

class DiffJson {
public:
  DiffJson(raw_ostream &Out, const Diff &Subject)
      : Json(Out, /*IndentSize=*/1), Subject(Subject),
        Metrics(Subject.Compared.Both.metrics()) {}
  void write(const ListOptions &Options);

private:
  template <typename Value>
  void sides(StringRef Key, const BaseAndNew<Value> &Figure) {
    Json.attributeObject(Key, [&] {
      Json.attribute("base", Figure.Base);
      Json.attribute("new", Figure.New);
    });
  }

  void name(StringRef Key, Label Row) {
    if (Row == NoLabel)
      Json.attribute(Key, nullptr);
    else
      Json.attribute(Key, validUtf8(Subject.nameOf(Row)));
  }

  template <typename Range, typename Writer>
  void objects(StringRef Key, const Range &Elements, Writer Write) {
    Json.attributeArray(Key, [&] {
      for (const auto &Element : Elements)
        Json.object([&] { Write(Element); });
    });
  }

  void edge(const EdgeChange &Edge);
  void function(const FunctionChange &One);
  void rule(const RuleResult &Result);
  void lines();

  json::OStream Json;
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

void DiffJson::rule(const RuleResult &Result) {
  Json.attribute("rule", validUtf8(Result.Rule.Text));
  Json.attribute("verdict", verdictName(Result.Answer));
  objects("findings", Result.Findings, [&](const Finding &Found) {
    name("name", Found.Row);
    if (Found.Caller != NoLabel)
      name("caller", Found.Caller);
    Json.attribute("verdict", verdictName(Found.Answer));
    sides(describe(Result.Rule.Measure).judgedField(), Found.Figure);
    if (Found.NoiseNs)
      Json.attribute("noise_ns", *Found.NoiseNs);
  });
}

void DiffJson::lines() {
  auto Place = [&](Label Row, SourceLine At) {
    name("function", Row);
    Json.attribute("file", validUtf8(At.File));
    Json.attribute("line", At.Number);
  };
  objects("lines", Subject.Lines->Causes, [&](const LineCause &One) {
    Place(One.Row, One.At);
    Json.attribute("what", causeText(One, Subject.Lines->Measure));
    if (!One.Callee.empty())
      Json.attribute("callee", validUtf8(One.Callee));
    sides("count", One.Count);
    Json.attribute("metric", describe(Subject.Lines->Measure).Name);
    Json.attribute("growth", One.Amount);
  });
  objects("waits", Subject.Lines->LeftOut, [&](const Polling &One) {
    Place(One.Where.Holder, One.Where.At);
    Json.attribute("name",
                   validUtf8(siteName(Subject.Shown, *One.Where.Place)));
    sides("count", One.Count);
  });
}

void DiffJson::write(const ListOptions &Options) {
  const Comparison &Changes = Subject.Changes;
  Json.objectBegin();
  Json.attribute("version", JsonVersion);
  sides("runs", Subject.Compared.Count);
  for (Metric Which : Metrics)
    sides(describe(Which).judgedField(), Changes.Whole.Total[Which]);
  if (!Subject.Gate.empty())
    Json.attributeObject("gate", [&] {
      Json.attribute("verdict", verdictName(worstOf(Subject.Gate)));
      objects("rules", Subject.Gate, [&](const RuleResult &One) { rule(One); });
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
  Json.attributeArray("warnings", [&] {
    for (const std::string &Warning : Subject.Compared.Both.Warnings)
      Json.value(validUtf8(Warning));
  });
  Json.objectEnd();
}

void writeDiffJson(raw_ostream &Out, const Diff &Subject,
                   const ListOptions &Options) {
  DiffJson(Out, Subject).write(Options);
  Out << '\n';
}

} // namespace ppprofiler
