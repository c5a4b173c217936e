#include "Warning.h"

#include "os/File.h"

namespace ppprofiler::rt {

static os::FileIdentity StandardError;
static bool HasWarned;

void rememberStandardError() {
  StandardError = os::FileIdentity::of(os::standardError());
}

void warn(Bytes A, Bytes B, Bytes C, Bytes D, Bytes E) {
  if (!StandardError.isOpenAs(os::standardError()) ||
      __atomic_exchange_n(&HasWarned, true, __ATOMIC_RELAXED))
    return;
  static Text<1024> Line;
  Line.clear() << "ppprofiler: ";
  constexpr size_t LongestPart = 200;
  const Bytes Parts[] = {A, B, C, D, E};
  for (Bytes Part : Parts)
    for (const char &Byte : Bytes(Part.Data, min(Part.Size, LongestPart)))
      Line << (static_cast<uint8_t>(Byte) < ' ' ? "?" : Bytes(&Byte, 1));
  os::writeAll(os::standardError(), (Line << "\n").bytes());
}

} // namespace ppprofiler::rt
