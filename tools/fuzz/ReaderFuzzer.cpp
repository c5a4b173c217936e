// Reads any bytes as a profile, and checks what must hold of all that is read.

#include "estimate/ProfileReader.h"

#include <cstdlib>

using namespace llvm;
using namespace ppprofiler;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  StringRef Bytes(reinterpret_cast<const char *>(Data), Size);
  // The buffer has no spare byte at its end, so the sanitizer sees an overrun.
  std::vector<char> Aligned(Bytes.begin(), Bytes.end());
  std::optional<Recording> File = expectedToOptional(Recording::fromBuffer(
      MemoryBuffer::getMemBuffer(StringRef(Aligned.data(), Size), "input",
                                 /*RequiresNullTerminator=*/false),
      "input"));
  if (!File)
    return 0;
  ProfileReader Reader({Detail::EachThread, true, true});
  Reader.add(*File);
  Reader.addIntervals(*File, *File);
  Profile Read = Reader.finish();
  if (Read.Processes.empty() || !Read.isWellFormed())
    std::abort();
  return 0;
}
