#include "format/CodeDetails.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/DataExtractor.h"

using namespace llvm;

namespace ppprofiler {
namespace {

/// Reads lists of items, and gives 0 for a field that an item lacks.
class ListReader {
public:
  ListReader(const format::LayoutRecord &Layout, const IdMap<StringRef> &Texts)
      : Layout(Layout), Texts(Texts),
        Data(spanText(Layout, Layout.Details), /*IsLittleEndian=*/true,
             /*AddressSize=*/8) {}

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

std::optional<CodeDetails> decodeDetails(const format::LayoutRecord &Layout,
                                         const IdMap<StringRef> &Texts) {
  CodeDetails Result;
  ListReader In(Layout, Texts);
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
  if (!In.finish())
    return std::nullopt;
  return Result;
}

} // namespace ppprofiler
