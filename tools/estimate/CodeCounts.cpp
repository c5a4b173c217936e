#include "estimate/CodeCounts.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace ppprofiler {
namespace {

/// The counts of all blocks of one layout.
struct LayoutSums {
  uint64_t Calls = 0;
  /// By scope; empty for one that was never entered.
  std::vector<StringRef> Symbols;
  /// By piece.
  std::vector<uint64_t> Runs;
  /// By site, where the slots tell the callees.
  std::vector<SmallMapVector<StringRef, uint64_t, 1>> Callees;
};

class CodeReader {
public:
  CodeReader(const ProcessInput &In, const NodePlaces &Places,
             const CountReader &Counts);

  void add(const Block &Own);
  std::vector<CountedCode> finish() const;

private:
  /// Of a node, or in flat code of a function.
  StringRef symbolOf(const Block &Own, format::Id Named) const;

  const FunctionLabels &Labels;
  const NodePlaces &Places;
  const CountReader &Counts;
  DenseMap<Label, StringRef> Symbols;
  MapVector<const CodeDetails *, LayoutSums> Sums;
};

} // namespace

CodeReader::CodeReader(const ProcessInput &In, const NodePlaces &Places,
                       const CountReader &Counts)
    : Labels(In.Labels), Places(Places), Counts(Counts) {
  for (const format::FunctionRecord *Record : In.Records.Functions)
    if (const Label *Known = Labels.ById.find(Record->Self);
        Known && !(Record->Flags & format::FunctionRegion))
      Symbols[*Known] = spanText(*Record, Record->Symbol);
}

StringRef CodeReader::symbolOf(const Block &Own, format::Id Named) const {
  if (Own.Flat) {
    const Label *Known = Labels.ById.find(Named);
    return Known ? Symbols.lookup(*Known) : "";
  }
  const NodePlace *At = Places.find(Named);
  return At ? Symbols.lookup(Places.at(*At).Callee) : "";
}

void CodeReader::add(const Block &Own) {
  const CodeDetails &Details = Own.Layout->Details;
  if (Details.Pieces.empty())
    return;
  LayoutSums &Sum = Sums[&Details];
  Sum.Calls +=
      Counts.countOf(Own, format::makeSource(format::SourceKind::Entries));
  Sum.Symbols.resize(Details.ScopesAround.size());
  for (auto [Scope, Symbol] : enumerate(Sum.Symbols))
    if (Symbol.empty())
      Symbol = symbolOf(Own, Own.nodeOf(Scope));
  Sum.Runs.resize(Details.Pieces.size());
  for (auto [Each, Runs] : zip_equal(Details.Pieces, Sum.Runs))
    Runs += Counts.countOf(Own, Each.Count);
  Sum.Callees.resize(Details.Calls.size());
  for (auto [Call, Callees] : zip_equal(Details.Calls, Sum.Callees)) {
    if (Call.Calls)
      Callees[Call.Callee] += Counts.countOf(Own, Call.Calls);
    else if (!Own.Flat || (Call.Flags & format::SiteIndirect))
      for (const auto &Use : Counts.usesOf(Own, Call.Slot, Call.Slots))
        Callees[symbolOf(Own, Use.Callee)] += Use.Calls;
  }
}

static CountedCode::Location locationOf(CodeDetails::Location At) {
  // LLVM keeps 16 bits of an offset.
  return {(At.OffsetPlusOne - 1) & UINT16_MAX, At.Discriminator};
}

/// Gives each of the details' frames one of Result's, or None where a name is
/// not known. Frames that differ only in their file become one.
static std::vector<uint32_t> addFrames(const CodeDetails &Details,
                                       const LayoutSums &Sum,
                                       CountedCode &Result) {
  constexpr uint32_t None = CodeDetails::Frame::None;
  std::map<std::tuple<uint32_t, CountedCode::Location, StringRef>, uint32_t>
      Known;
  std::vector<uint32_t> Numbers;
  for (const CodeDetails::Frame &Own : Details.Frames) {
    uint32_t &Number = Numbers.emplace_back(None);
    StringRef Symbol = Own.Symbol;
    if (Symbol.empty() && Own.Scope < Sum.Symbols.size())
      Symbol = Sum.Symbols[Own.Scope];
    if (Symbol.empty())
      continue;
    if (Own.Caller == None) {
      // Code with no location has a frame for each scope.
      if (Result.Frames.empty() && (!Own.Scope || !Own.File.empty()))
        Result.Frames.push_back({Symbol.str(), 0, {}, 0, {}});
      Number = Result.Frames.empty() ? None : 0;
    } else if (uint32_t Caller = Numbers[Own.Caller]; Caller != None) {
      auto [Found, IsNew] = Known.try_emplace(
          {Caller, locationOf(Own.Call), Symbol}, Result.Frames.size());
      if (IsNew)
        Result.Frames.push_back(
            {Symbol.str(), Caller, locationOf(Own.Call), 0, {}});
      Number = Found->second;
    }
  }
  return Numbers;
}

std::vector<CountedCode> CodeReader::finish() const {
  std::vector<CountedCode> All;
  for (const auto &[Details, Sum] : Sums) {
    CountedCode Result;
    Result.Calls = Sum.Calls;
    std::vector<uint32_t> Numbers = addFrames(*Details, Sum, Result);
    for (auto [Each, Runs] : zip_equal(Details->Pieces, Sum.Runs)) {
      if (Numbers[Each.Frame] == CodeDetails::Frame::None)
        continue;
      CountedCode::Frame &Frame = Result.Frames[Numbers[Each.Frame]];
      Frame.Instructions += Runs * Each.Size / format::SizeScale;
      if (!Each.At.OffsetPlusOne)
        continue;
      CountedCode::Place &Place = Frame.Places[locationOf(Each.At)];
      Place.Runs = std::max(Place.Runs, Runs * Each.Copies);
      if (uint32_t Site = Each.SitePlusOne - 1; Site < Sum.Callees.size())
        for (auto [Callee, Calls] : Sum.Callees[Site])
          if (Calls && !Callee.empty())
            Place.Callees[Callee.str()] += Calls;
    }
    if (!Result.Frames.empty())
      All.push_back(std::move(Result));
  }
  return All;
}

std::vector<CountedCode> readCountedCode(const ProcessInput &In,
                                         const BlockTable &Blocks,
                                         const NodePlaces &Places,
                                         const CountReader &Counts) {
  CodeReader Reader(In, Places, Counts);
  for (const Block &Own : Blocks.blocks())
    Reader.add(Own);
  return Reader.finish();
}

} // namespace ppprofiler
