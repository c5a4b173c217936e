// What not every system offers. A profile says what it lacks for that reason.

#ifndef PPPROFILER_OS_FEATURES_H
#define PPPROFILER_OS_FEATURES_H

namespace ppprofiler::rt::os {

struct Features {
  /// A thread's processor time is exact and cheap enough to tell running from
  /// waiting. Otherwise it advances on the scheduler's tick.
  bool HasFineCpuClock;
  /// A handler may interrupt the runtime, and jump out of it.
  bool HasSignals;
  /// Probes know the system's locks and the handles of its threads.
  bool KnowsThreadLibrary;
};

#ifdef _WIN32
inline constexpr Features System = {false, false, false};
#else
inline constexpr Features System = {true, true, true};
#endif

} // namespace ppprofiler::rt::os

#endif
