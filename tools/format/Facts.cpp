#include "format/Facts.h"

#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ppprofiler {

static void readRegions(const ProcessRecords &Records, ProcessFacts &Facts) {
  IdMap<StringRef> Names;
  for (const format::FunctionRecord *Record : Records.Functions)
    if (Record->Flags & format::FunctionRegion) {
      Names.set(Record->Self, spanText(*Record, Record->Symbol));
      Facts.HasFramework |= Record->Unit == format::UnitOfTests;
    }
  for (const format::RegionRecord *Record : Records.Regions)
    if (const StringRef *Name = Names.find(Record->Function);
        Name && Record->Items)
      Facts.Items[Name->str()] += Record->Items;
}

ProcessFacts readFacts(const ProcessRecords &Records) {
  ProcessFacts Facts;
  for (const format::FactRecord *Record : Records.Facts) {
    std::string Module = spanText(*Record, Record->Module).str();
    StringRef Value = spanText(*Record, Record->Value);
    if (Record->Kind == format::FactKind::Build)
      for (StringRef Word : split(Value, ' '))
        Facts.Flags[Module].insert(Word.str());
    else if (Record->Kind == format::FactKind::Library)
      Facts.BuildIds[Module] = toHex(Value, /*LowerCase=*/true);
    else if (Record->Kind == format::FactKind::Test)
      Facts.Test = Value;
  }
  // A library from dlopen is known once a sample has seen it.
  for (const format::ModuleRecord *Record : Records.Modules)
    if (StringRef Name = baseName(spanText(*Record, Record->Path));
        Record->BuildId.Size && Name.contains(".so"))
      Facts.BuildIds[Name.str()] =
          toHex(spanText(*Record, Record->BuildId), /*LowerCase=*/true);
  readRegions(Records, Facts);
  return Facts;
}

} // namespace ppprofiler
