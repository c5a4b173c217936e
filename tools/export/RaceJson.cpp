// How two commands compare, as JSON.

#include "export/Exports.h"

#include "export/ChangeJson.h"
#include "views/RaceReport.h"

using namespace llvm;

namespace ppprofiler {

void writeRaceJson(raw_ostream &Out, const RaceReport &Report) {
  ChangeJson Writer(Out);
  json::OStream &Json = Writer.Json;
  const RaceResult &Result = Report.Result;
  Json.object([&] {
    Json.attribute("version", JsonVersion);
    Json.attribute("verdict", verdictName(Result.verdict()));
    Json.attribute("ratio", Result.Found.Estimate);
    Json.attribute("ratio_low", Result.Found.Low);
    Json.attribute("ratio_high", Result.Found.High);
    Json.attribute("tight", Result.isTight());
    Json.attribute("metric", describe(Report.Options.Measure).Name);
    Writer.sides("median_ns", Result.medianNs());
    Writer.objects("rounds", Result.Rounds,
                   [&](const Change &Ns) { Writer.sides("ns", Ns); });
    Writer.objects("functions", Report.Functions,
                   [&](const RaceReport::FunctionTime &One) {
                     Json.attribute("name", validUtf8(One.Name));
                     Json.attribute("symbol", validUtf8(One.Source.Symbol));
                     Json.attribute("file", validUtf8(One.Source.File));
                     Json.attribute("line", One.Source.Line);
                     Writer.sides("self_ns", One.Ns);
                   });
    Writer.builds(Report.Builds);
    Writer.texts("warnings", Report.Warnings);
  });
  Out << '\n';
}

} // namespace ppprofiler
