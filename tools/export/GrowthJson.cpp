// What grows faster than the input, as JSON.

#include "export/Exports.h"

#include "compare/Growth.h"
#include "support/Text.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace ppprofiler {

static void writeCurve(json::OStream &Json, const View &Shown,
                       const Curve &Own) {
  if (Own.Row != NoLabel) {
    Json.attribute("function", validUtf8(Shown.rows()[Own.Row].Name));
    Json.attribute("file", validUtf8(Own.At.File));
    Json.attribute("line", Own.At.Number);
  }
  if (Own.Place)
    Json.attribute("site", validUtf8(Own.placeName(Shown)));
  Json.attribute("figures", json::Array(Own.Figures));
  Json.attribute("exponent", Own.Exponent);
}

void writeGrowthJson(raw_ostream &Out, const View &Shown, const Growth &Found) {
  json::OStream Json(Out, /*IndentSize=*/1);
  auto WriteList = [&](StringRef Key, ArrayRef<Curve> Curves) {
    Json.attributeArray(Key, [&] {
      for (const Curve &Own : Curves)
        Json.object([&] { writeCurve(Json, Shown, Own); });
    });
  };
  Json.object([&] {
    Json.attribute("version", JsonVersion);
    Json.attribute("metric", describe(Shown.metric()).Name);
    Json.attribute("sizes", json::Array(Found.Sizes));
    writeCurve(Json, Shown, Found.Whole);
    WriteList("steep", Found.Steep);
    WriteList("steep_libraries", Found.SteepLibraries);
    WriteList("only_in_largest", Found.OnlyInLargest);
    Json.attributeArray("warnings", [&] {
      for (const std::string &Warning : Shown.profile().Warnings)
        Json.value(validUtf8(Warning));
    });
  });
  Out << '\n';
}

} // namespace ppprofiler
