#include "html/PageData.h"

#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/LEB128.h"
#include <zlib.h>

using namespace llvm;

namespace ppprofiler {

void PageData::list(size_t Size, Reader Read, Packing How) {
  Json.object([&] {
    Json.attribute("at", Numbers.size());
    Json.attribute("size", Size);
    Json.attribute("isDelta", How == Packing::Differences);
  });
  int64_t Previous = 0;
  for (size_t Index = 0; Index < Size; ++Index) {
    auto Value = int64_t(std::min<uint64_t>(Read(Index), INT64_MAX));
    uint8_t Bytes[10];
    Numbers.append(Bytes, Bytes + encodeSLEB128(Value - Previous, Bytes));
    if (How == Packing::Differences)
      Previous = Value;
  }
}

void PageData::list(StringRef Key, size_t Size, Reader Read, Packing How) {
  Json.attributeBegin(Key);
  list(Size, Read, How);
  Json.attributeEnd();
}

void PageData::listUnlessZero(size_t Size, Reader Read) {
  list(any_of(seq(Size), Read) ? Size : 0, Read);
}

void PageData::optionalText(StringRef Key, StringRef Value) {
  if (!Value.empty())
    Json.attribute(Key, printable(Value));
}

Error PageData::writeInto(raw_ostream &Out, StringRef Template) const {
  uLongf Size = compressBound(Numbers.size());
  std::vector<Bytef> Deflated(Size);
  int Status = compress2(Deflated.data(), &Size,
                         reinterpret_cast<const Bytef *>(Numbers.data()),
                         Numbers.size(), Z_BEST_SPEED);
  if (Status != Z_OK)
    return failure(Twine("cannot compress the page: ") + zError(Status));
  Deflated.resize(Size);

  auto [Start, Others] = Template.split("\"PROFILE\"");
  auto [Middle, End] = Others.split("\"NUMBERS\"");
  Out << Start;
  for (StringRef Rest = Text; !Rest.empty();) {
    StringRef Plain = Rest.take_front(Rest.find('<'));
    Out << Plain << (Plain.size() < Rest.size() ? "\\u003c" : "");
    Rest = Rest.substr(Plain.size() + 1);
  }
  Out << Middle << encodeBase64(Deflated) << End;
  return Error::success();
}

} // namespace ppprofiler
