#include "plan/Details.h"

#include "analysis/Calls.h"
#include "plan/Frames.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/Path.h"

#include <cmath>

using namespace llvm;

namespace ppprofiler {

/// In bytes. A shorter flow gains too little to pay for zlib's start.
static constexpr size_t LeastCompressed = 160;

namespace {

class DetailsWriter {
public:
  explicit DetailsWriter(const CodePlan &Plan) : Plan(Plan) {}

  EncodedDetails write(ArrayRef<StringRef> Aliases);

private:
  void numbers(std::initializer_list<uint64_t> Values) {
    for (uint64_t Value : Values)
      encodeULEB128(Value, Out);
  }
  void writeSites();
  void writeEntries();
  void writeFrames();
  void writeFlow();
  unsigned text(StringRef Text);
  unsigned nameOf(const DIFile *File);
  unsigned fileOf(const DILocation *Location) {
    return Location ? nameOf(Location->getFile()) : 0;
  }

  const CodePlan &Plan;
  EncodedDetails Made;
  raw_string_ostream Out{Made.Bytes};
  StringMap<unsigned> TextNumbers;
  SmallDenseMap<const DIFile *, unsigned> FileNumbers;
};

} // namespace

static unsigned lineOf(const DILocation *Location) {
  return Location ? Location->getLine() : 0;
}

/// From its function's first line, plus one; 0 for none.
static uint32_t offsetOf(const DILocation *Location) {
  return lineOf(Location)
             ? Location->getLine() -
                   Location->getScope()->getSubprogram()->getLine() + 1
             : 0;
}

unsigned DetailsWriter::text(StringRef Text) {
  if (Text.empty())
    return 0;
  auto [Known, IsNew] = TextNumbers.try_emplace(Text, Made.Texts.size() + 1);
  if (IsNew)
    Made.Texts.emplace_back(Text);
  return Known->second;
}

unsigned DetailsWriter::nameOf(const DIFile *File) {
  auto [Known, IsNew] = FileNumbers.try_emplace(File);
  if (IsNew && File) {
    SmallString<128> Name = File->getFilename();
    sys::path::remove_dots(Name, /*remove_dot_dot=*/true);
    Known->second = text(Name);
  }
  return Known->second;
}

void DetailsWriter::writeSites() {
  numbers({Plan.Sites.size(), Plan.IsFlat ? 13U : 12U});
  for (const PlannedSite &Site : Plan.Sites) {
    bool MayBeLibrary = Site.Flags & abi::SiteMayBeLibrary;
    auto Work = [&](double Amount) -> uint64_t {
      return MayBeLibrary ? std::llround(Amount * abi::WorkScale) : 0;
    };
    unsigned Callee = 0;
    if (MayBeLibrary)
      Callee = text(calleeSymbol(*Site.Call));
    else if (Plan.IsFlat && Site.Callee)
      Callee = text(Site.Callee.symbol());
    numbers({Site.Slot, Site.SlotCount, Site.Scope, Site.Flags, Callee,
             fileOf(Site.Location), lineOf(Site.Location), Site.Calls,
             Site.Bytes, Site.BytesEach, Work(Site.Known.WorkPerCall),
             Work(Site.Known.WorkPerByte)});
    if (Plan.IsFlat)
      numbers({Site.Callee ? Site.Callee.unit() : 0});
  }
}

void DetailsWriter::writeEntries() {
  numbers({Plan.Entries.size(), 4});
  for (const PlannedEntry &Entry : Plan.Entries) {
    bool HasCaller =
        Entry.Scope && Plan.Scopes[Plan.Scopes[Entry.Scope].Parent].Subject;
    numbers({Entry.Scope, Entry.Count, fileOf(Entry.Call),
             HasCaller ? lineOf(Entry.Call) + 1 : 0});
  }
}

void DetailsWriter::writeFrames() {
  numbers({Plan.Frames.size(), 7});
  for (auto [Index, Frame] : enumerate(Plan.Frames)) {
    bool HasLines = Frame.Function && !isFolded(Plan, Frame);
    bool HasRow =
        !Frame.Function || (HasLines && Plan.Scopes[Frame.Scope].Subject);
    numbers({Frame.Parent == NoIndex ? 0 : Index - Frame.Parent, Frame.Scope,
             offsetOf(Frame.Call),
             Frame.Call ? Frame.Call->getBaseDiscriminator() : 0,
             HasRow ? 0 : text(symbolOf(*Frame.Function)),
             HasLines ? nameOf(Frame.File) : 0,
             HasLines ? Frame.Function->getLine() : 0});
  }
}

void DetailsWriter::writeFlow() {
  size_t Start = Made.Bytes.size();
  numbers({Plan.Scopes.size(), 1});
  for (const PlannedScope &Scope : Plan.Scopes)
    numbers({Scope.Parent});
  numbers({Plan.Sums.size(), 2});
  for (const PlannedSum &Sum : Plan.Sums)
    numbers({Sum.Left, uint64_t{Sum.Right} << 1 | Sum.Subtracts});
  writeEntries();
  writeFrames();
  numbers({Plan.Pieces.size(), 8});
  abi::Source Last = abi::NoSource;
  for (const PlannedPiece &Piece : Plan.Pieces) {
    const DILocation *At = Piece.Location;
    numbers({std::exchange(Last, Piece.Count) == Piece.Count
                 ? 0
                 : uint64_t{Piece.Count} + 1,
             Piece.Frame, offsetOf(At), At ? At->getBaseDiscriminator() : 0,
             At ? At->getDuplicationFactor() - 1 : 0, Piece.Size,
             Piece.Site == NoIndex ? 0 : Piece.Site + 1,
             Piece.Loop == NoIndex ? 0 : Piece.Loop + 1});
  }

  std::string Flow = Made.Bytes.substr(Start);
  Made.Bytes.resize(Start);
  SmallVector<uint8_t> Packed;
  if (Flow.size() >= LeastCompressed && compression::zlib::isAvailable())
    compression::zlib::compress(arrayRefFromStringRef(Flow), Packed);
  bool IsPacked = !Packed.empty() && Packed.size() < Flow.size();
  numbers({Flow.size(), IsPacked ? Packed.size() : 0});
  Out << (IsPacked ? toStringRef(Packed) : StringRef(Flow));
}

EncodedDetails DetailsWriter::write(ArrayRef<StringRef> Aliases) {
  writeSites();
  numbers({Plan.Loops.size(), 4});
  for (const PlannedLoop &Loop : Plan.Loops)
    numbers({Loop.Scope, fileOf(Loop.Location), lineOf(Loop.Location),
             Loop.Iterations});
  // The flow has taken the place of format 2's weights and entries.
  numbers({0, 0});
  numbers({Aliases.size(), 1});
  for (StringRef Alias : Aliases)
    numbers({text(Alias)});
  numbers({0, 0});
  numbers({Plan.Lines.size(), 3});
  for (const PlannedLine &Line : Plan.Lines)
    numbers({Line.Scope, fileOf(Line.Location), lineOf(Line.Location)});
  writeFlow();
  return std::move(Made);
}

EncodedDetails encodeDetails(const CodePlan &Plan,
                             ArrayRef<StringRef> Aliases) {
  return DetailsWriter(Plan).write(Aliases);
}

} // namespace ppprofiler
