// The PPPROFILER_* variables.

#ifndef PPPROFILER_PROCESS_SETTINGS_H
#define PPPROFILER_PROCESS_SETTINGS_H

#include "platform/Bytes.h"

namespace ppprofiler::rt {

enum class Mode : uint8_t { Off, Profile, Trace, Csv };

inline constexpr uint64_t Megabyte = uint64_t{1} << 20;

struct Settings {
  Mode Recording = Mode::Profile;
  bool Samples = true;
  uint64_t MaxSize = 160 * Megabyte;
  uint64_t TraceSize = 64 * Megabyte;
  uint64_t MinDurationNs = 0;
  /// Points into the environment. Empty for the default.
  Bytes FilePattern;

  /// Takes in one NAME=VALUE of the environment. If that is a bad setting, it
  /// changes nothing and returns what was expected.
  const char *read(Bytes Variable);
};

} // namespace ppprofiler::rt

#endif
