#include "format/CodeDetails.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/DataExtractor.h"

using namespace llvm;

namespace ppprofiler {
namespace {

/// Reads lists of items, and gives 0 for a field that an item lacks.
class ListReader {
public:
  ListReader(const format::LayoutRecord &Layout, const IdMap<StringRef> &Texts,
             StringRef Bytes)
      : Layout(Layout), Texts(Texts),
        Data(Bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8) {}

  void readList(function_ref<void()> ReadItem) {
    if (!At || Data.eof(At))
      return;
    uint64_t Items = Data.getULEB128(At);
    // The details are padded with zeros.
    if (!Items && Data.eof(At))
      return;
    uint64_t Fields = Data.getULEB128(At);
    for (; Fields && Items && At; --Items) {
      FieldsLeft = Fields;
      ReadItem();
      while (FieldsLeft && At)
        skipField();
    }
  }

  uint64_t wide() { return takeField() ? Data.getULEB128(At) : 0; }
  uint32_t number() { return static_cast<uint32_t>(wide()); }
  int64_t signedNumber() { return takeField() ? Data.getSLEB128(At) : 0; }
  StringRef text() {
    const StringRef *Found = Texts.find(idAt(Layout, Layout.Texts, wide() - 1));
    return Found ? *Found : StringRef();
  }

  /// Empty in format 2, and none if it cannot be unpacked into Buffer.
  std::optional<StringRef> flow(SmallVectorImpl<uint8_t> &Buffer) {
    // No stream of zlib's expands more.
    constexpr uint64_t GreatestRatio = 1032;
    uint64_t Size = At && !Data.eof(At) ? Data.getULEB128(At) : 0;
    uint64_t PackedSize = Size ? Data.getULEB128(At) : 0;
    StringRef Stored =
        Size ? Data.getBytes(At, PackedSize ? PackedSize : Size) : "";
    if (!PackedSize)
      return Stored;
    if (Size / GreatestRatio > Stored.size() ||
        errorToBool(compression::zlib::decompress(arrayRefFromStringRef(Stored),
                                                  Buffer, Size)))
      return std::nullopt;
    return toStringRef(Buffer);
  }

  bool finish() { return !errorToBool(At.takeError()); }

private:
  bool takeField() {
    if (!FieldsLeft)
      return false;
    --FieldsLeft;
    return true;
  }
  /// An unknown field may be signed or not, so it is not decoded.
  void skipField() {
    constexpr uint8_t Continues = 0x80;
    if (!(Data.getU8(At) & Continues))
      --FieldsLeft;
  }

  const format::LayoutRecord &Layout;
  const IdMap<StringRef> &Texts;
  DataExtractor Data;
  DataExtractor::Cursor At{0};
  uint64_t FieldsLeft = 0;
};

} // namespace

/// False if an index leads nowhere.
static bool readFlow(ListReader &In, CodeDetails &Result) {
  bool IsSound = true;
  In.readList([&] { Result.ScopesAround.push_back(In.number()); });
  In.readList([&] {
    format::Source Left = In.number();
    uint64_t Right = In.wide();
    Result.Sums.push_back({Left, format::Source(Right >> 1), (Right & 1) != 0});
  });
  In.readList([&] {
    Result.Entries.push_back(
        {In.number(), In.number(), In.text(), In.number()});
  });
  In.readList([&] {
    uint32_t Back = In.number();
    IsSound &= Back <= Result.Frames.size();
    Result.Frames.push_back({Back ? uint32_t(Result.Frames.size() - Back)
                                  : CodeDetails::Frame::None,
                             In.number(),
                             {In.number(), In.number()},
                             In.text(),
                             In.text(),
                             In.number()});
  });
  format::Source Count = 0;
  In.readList([&] {
    if (uint64_t Next = In.wide())
      Count = Next - 1;
    Result.Pieces.push_back({Count,
                             In.number(),
                             {In.number(), In.number()},
                             In.number() + 1,
                             In.number(),
                             In.number(),
                             In.number()});
    IsSound &= Result.Pieces.back().Frame < Result.Frames.size();
  });
  return In.finish() && IsSound;
}

static void sumPieces(CodeDetails &Result) {
  DenseMap<std::tuple<uint64_t, uint64_t, uint64_t>, size_t> Indices;
  for (const CodeDetails::Piece &Each : Result.Pieces) {
    uint32_t Scope = Result.Frames[Each.Frame].Scope;
    auto [Known, IsNew] = Indices.try_emplace(
        {Each.Count, Scope, Each.LoopPlusOne}, Result.Weights.size());
    if (IsNew)
      Result.Weights.push_back({Each.Count, Scope, 0, Each.LoopPlusOne});
    Result.Weights[Known->second].Work +=
        int64_t{Each.Size} * (format::WorkScale / format::SizeScale);
  }
}

/// In format 2, a loop has the work that its own count stands for.
static void giveWeightsToLoops(CodeDetails &Result) {
  DenseMap<std::pair<uint64_t, uint64_t>, uint32_t> Numbers;
  for (auto [Index, Each] : enumerate(Result.Loops))
    Numbers.try_emplace({Each.Iterations, Each.Scope}, Index + 1);
  for (CodeDetails::Weight &Each : Result.Weights)
    Each.LoopPlusOne = Numbers.lookup({Each.Count, Each.Scope});
}

std::optional<CodeDetails> decodeDetails(const format::LayoutRecord &Layout,
                                         const IdMap<StringRef> &Texts) {
  CodeDetails Result;
  ListReader In(Layout, Texts, spanText(Layout, Layout.Details));
  // The elements of a braced list are evaluated in their order.
  In.readList([&] {
    Result.Calls.push_back({In.number(), In.number(), In.number(), In.number(),
                            In.text(), In.text(), In.number(), In.number(),
                            In.number(), In.wide(), In.wide(), In.wide(),
                            In.wide()});
  });
  In.readList([&] {
    Result.Loops.push_back({In.number(), In.text(), In.number(), In.number()});
  });
  In.readList([&] {
    Result.Weights.push_back({In.number(), In.number(), In.signedNumber()});
  });
  In.readList([&] { Result.Aliases.push_back(In.text()); });
  In.readList([&] { Result.Entries.push_back({In.number(), In.number()}); });
  In.readList(
      [&] { Result.Lines.push_back({In.number(), In.text(), In.number()}); });
  SmallVector<uint8_t> Unpacked;
  std::optional<StringRef> Flow = In.flow(Unpacked);
  if (!In.finish() || !Flow)
    return std::nullopt;
  giveWeightsToLoops(Result);
  if (ListReader Lists(Layout, Texts, *Flow); !readFlow(Lists, Result))
    return std::nullopt;
  sumPieces(Result);
  return Result;
}

} // namespace ppprofiler
