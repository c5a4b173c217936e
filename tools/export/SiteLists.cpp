#include "export/SiteLists.h"

#include "analysis/SpotTotals.h"
#include "support/Text.h"

using namespace llvm;

namespace ppprofiler {

/// A class, a file or a placeholder has only a name.
static std::string symbolOf(const Row &Subject) {
  const std::string &Symbol = Subject.Source->Symbol;
  return validUtf8(Symbol.empty() ? Subject.Name : Symbol);
}

static void writePlace(json::OStream &Json, const Site &Place) {
  Json.attribute("file", validUtf8(Place.File));
  Json.attribute("line", Place.Line);
}

static void writeCall(json::OStream &Json, const View &Shown,
                      const SiteTotals &Own) {
  const Site &Place = *Own.Place;
  bool IsLibrary = Place.Kind == SiteKind::LibraryCall;
  Json.attribute("caller", symbolOf(Shown.rows()[Own.Holder]));
  Json.attribute(
      "callee",
      validUtf8(IsLibrary ? Place.Symbol
                          : Shown.profile().Functions[Place.Callee].Symbol));
  Json.attribute("library", IsLibrary);
  writePlace(Json, Place);
  Json.attribute("calls", Own.Figures.Count);
  if (Own.Figures.Bytes)
    Json.attribute("bytes", Own.Figures.Bytes);
  if (IsLibrary)
    Json.attribute("work", Own.Figures.Work);
  if (Own.Figures.Ns)
    Json.attribute("ns", Own.Figures.Ns);
}

void writeSiteLists(json::OStream &Json, const View &Shown) {
  std::vector<SiteTotals> Sites = totalsBySite(Shown, Shown.tree());
  Json.attributeArray("sites", [&] {
    for (const SiteTotals &Own : Sites)
      if (Own.Place->Kind != SiteKind::Loop)
        Json.object([&] { writeCall(Json, Shown, Own); });
  });
  Json.attributeArray("loops", [&] {
    for (const SiteTotals &Own : Sites)
      if (Own.Place->Kind == SiteKind::Loop)
        Json.object([&] {
          Json.attribute("function", symbolOf(Shown.rows()[Own.Holder]));
          writePlace(Json, *Own.Place);
          Json.attribute("iterations", Own.Figures.Count);
          Json.attribute("work", Own.Figures.Work);
        });
  });
}

void writeLibraryFunctions(json::OStream &Json, const View &Shown) {
  MetricSet Metrics = Shown.profile().metrics();
  Json.attributeArray("library_functions", [&] {
    for (const SpotTotals &Own :
         byLibraryFunction(totalsBySpot(Shown, Shown.tree()), Metric::Time))
      Json.object([&] {
        const LibraryFunction &Inside = *Own.Place->Inside;
        Json.attribute("module", validUtf8(Inside.Module));
        Json.attribute("symbol", validUtf8(symbolOf(Inside)));
        Json.attribute("caller", symbolOf(Shown.rows()[Own.Holder]));
        for (Metric Which : Metrics)
          if (SpotMetrics.contains(Which))
            Json.attribute(describe(Which).SelfField,
                           Own.Figures.figureOf(Which));
        Json.attribute("self_error_ns", Own.Figures.Chance.errorNs());
      });
  });
}

} // namespace ppprofiler
