#include "format/FunctionCatalog.h"

#include "format/RecordWriter.h"
#include "support/Text.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace ppprofiler {

std::string demangledName(StringRef Symbol) {
  // The demangler recurses once for each character of some symbols.
  constexpr size_t LongestDemangled = 16384;
  Symbol.consume_front("\1");
  return Symbol.size() > LongestDemangled ? Symbol.str() : demangle(Symbol);
}

FunctionCatalog::FunctionCatalog() : Functions(FirstNamedFunction) {
  Functions[UnknownFunction].Name = "(unknown callers)";
  Functions[NotSampled].Name = "(not sampled)";
  Functions[WaitingNotPlaced].Name = "(waiting, not placed)";
}

Label FunctionCatalog::labelOf(StringRef Symbol, StringRef File, uint32_t Line,
                               uint64_t Unit, bool IsRegion) {
  assert(!Functions.empty() && "the functions were already taken");
  // A summary has its placeholders as regions without a file.
  for (Label Own = 0; IsRegion && File.empty() && Own < FirstNamedFunction;
       ++Own)
    if (Symbol == Functions[Own].Name)
      return Own;
  SmallString<256> Identity{bytesOf(Unit), bytesOf(IsRegion), baseName(File),
                            "/", Symbol};
  auto [Slot, IsNew] = Identities.try_emplace(Identity, Functions.size());
  if (IsNew) {
    Function &New = Functions.emplace_back();
    New.Name = IsRegion ? Symbol.str() : demangledName(Symbol);
    New.Symbol = Symbol.str();
    New.Unit = Unit;
    New.IsRegion = IsRegion;
    if (New.Name.empty())
      New.Name = "(unnamed)";
  }
  // Of two builds that are compared, the user has the later one's source open.
  if (Function &Known = Functions[Slot->second]; IsNew || Line) {
    Known.File = File;
    Known.Line = Line;
  }
  return Slot->second;
}

template <typename Buckets>
void FunctionCatalog::addDurations(Label Known, const Buckets &Calls) {
  std::vector<uint64_t> &Sums = Functions[Known].Durations;
  Sums.resize(format::DurationBuckets);
  for (unsigned Bucket = 0; Bucket < format::DurationBuckets; ++Bucket)
    Sums[Bucket] += Calls[Bucket];
}

FunctionLabels FunctionCatalog::add(const ProcessRecords &Records,
                                    Process &Owner) {
  FunctionLabels Labels;
  Labels.Unknown = UnknownFunction;
  Labels.ById.reserve(Records.Functions.size());
  for (const format::FunctionRecord *Record : Records.Functions) {
    Label Known = labelOf(spanText(*Record, Record->Symbol),
                          spanText(*Record, Record->File), Record->Line,
                          Record->Unit, Record->Flags & format::FunctionRegion);
    Labels.ById.set(Record->Self, Known);
    if (Record->Flags & format::FunctionInlined)
      Owner.InlinedFunctions.push_back(Known);
  }
  for (const format::DurationsRecord *Record : Records.Durations)
    if (const Label *Known = Labels.ById.find(Record->Function))
      addDurations(*Known, Record->Buckets);
  return Labels;
}

std::vector<Label> FunctionCatalog::add(ArrayRef<Function> Others) {
  assert(Others.size() >= FirstNamedFunction &&
         "a catalog starts with the placeholders");
  std::vector<Label> Labels{UnknownFunction, NotSampled, WaitingNotPlaced};
  for (const Function &Other : Others.drop_front(FirstNamedFunction)) {
    Labels.push_back(labelOf(Other.Symbol, Other.File, Other.Line, Other.Unit,
                             Other.IsRegion));
    if (!Other.Durations.empty())
      addDurations(Labels.back(), Other.Durations);
  }
  return Labels;
}

} // namespace ppprofiler
