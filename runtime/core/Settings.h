// The PPPROFILER_* variables. A bad value never stops the program: it is
// ignored with a warning.

#ifndef PPPROFILER_CORE_SETTINGS_H
#define PPPROFILER_CORE_SETTINGS_H

#include "os/Sample.h"
#include "support/Bytes.h"

namespace ppprofiler::rt {

enum class Mode : uint8_t { Off, Profile, Trace, Csv };

/// Takes one part off a pattern that is not empty: a percent sign and a letter
/// give that letter, and anything else gives zero and sets Literal.
char takeFromPattern(Bytes &Pattern, Bytes &Literal);

struct Settings {
  Mode Recording = Mode::Profile;
  os::SamplingChoice Sampling;
  bool FollowsHeap = false;
  /// What a launcher of parallel jobs has set; zero for none.
  uint32_t RankPlusOne = 0;
  uint64_t MaxSize = 160 * Megabyte;
  uint64_t TraceSize = 64 * Megabyte;
  uint64_t MinDurationNs = 0;
  /// These point into the environment, and are empty for the default.
  Bytes FilePattern;
  Bytes Directory;
  Bytes Test;

  /// Takes in one NAME=VALUE of the environment. If that is a bad setting, it
  /// changes nothing and returns what was expected.
  const char *read(Bytes Variable);
};

} // namespace ppprofiler::rt

#endif
