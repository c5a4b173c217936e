// Tells from a thread's registers which node it is in, and at which place.
//
// The address map gives the function and the place. Code that keeps its path
// then has a block, which knows the node. For all other code the stack is
// unwound: flat frames become nodes below the innermost frame that keeps its
// path, and frames without probes belong to the call that led to them.
//
// Call these while Uninterrupted.

#ifndef PPPROFILER_RECORDERS_PROFILE_TIME_LOCATOR_H
#define PPPROFILER_RECORDERS_PROFILE_TIME_LOCATOR_H

#include "TimeRecorder.h"

namespace ppprofiler::rt {

Location locateSample(TimeThread &Self, const arch::Registers &Interrupted);

/// For a thread that has called into the runtime, from a library call or just
/// before or after one. Told is that call's site, if the site has called.
/// Returns, if not null, gets the stack's return addresses.
Location locateCaller(TimeThread &Self, const Frame *Told = nullptr,
                      ReturnAddresses *Returns = nullptr);

/// A call path that has no nodes.
struct SpelledPath {
  /// The callers of a deeper path are unknown.
  static constexpr uint32_t Most = 128;

  uint32_t Count;
  /// The innermost first. Zero stands for unknown callers.
  format::Id Functions[Most];

  format::Id fromOutside(uint32_t Index) const {
    return Functions[Count - 1 - Index];
  }
};

/// Unwinds the whole stack, in code of any level, and makes no node. That still
/// works past the size cap. Interrupted is null unless this is a sample.
void spellPath(TimeThread &Self, const arch::Registers *Interrupted,
               SpelledPath &Path);

/// In a forked child, calls inheritCounters for the flat code on the stack.
void inheritRunningCounters(TimeThread &Self);

} // namespace ppprofiler::rt

#endif
