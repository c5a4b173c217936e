#include "arch/ProbeCode.h"

#include "support/Bytes.h"

namespace ppprofiler::rt::arch {
namespace {

/// Bytes that compilers do not produce, and where the probe around them ends.
struct Landmark {
  Bytes Code;
  unsigned BytesToEnd;
};

} // namespace

static constexpr Landmark Landmarks[] = {
    // mov %fs:(%r11),%rax; cmp %r10,... as far as the count
    {"\x64\x49\x8b\x03\x4c\x39", 28},
    // addq $1,(%r10); mov ...,%r10
    {"\x49\x83\x02\x01\x4c\x8b\x90", 11},
    // add %fs:(%r11),%rax, in either entry stub
    {"\x64\x49\x03\x03", 36},
};

/// mov REGISTER,%fs:(%r11), which ends an entry, an exit or a resume.
static bool isStoreOfToken(const uint8_t *Code) {
  return Code[0] == 0x64 && (Code[1] & ~4) == 0x49 && Code[2] == 0x89 &&
         (Code[3] & 0xc7) == 3;
}

bool followsProbeInstruction(uintptr_t Address) {
  constexpr uintptr_t PageSize = 4096;
  // Only the page that is being executed is sure to be there.
  uintptr_t Page = Address & ~(PageSize - 1);
  constexpr unsigned StoreSize = 4;
  auto StoreAt = [&](uintptr_t Start) {
    return Start >= Page && Start + StoreSize <= Page + PageSize &&
           isStoreOfToken(pointerAt<const uint8_t>(Start));
  };
  if (StoreAt(Address - StoreSize) || StoreAt(Address))
    return true;
  for (const Landmark &Each : Landmarks)
    for (uintptr_t At = max(Page, Address - Each.BytesToEnd); At < Address;
         ++At)
      if (Bytes(pointerAt<const char>(At), Page + PageSize - At)
              .startsWith(Each.Code))
        return true;
  return false;
}

} // namespace ppprofiler::rt::arch
