// Gives the frames of flat code, which keeps no path, their nodes.
//
// Call these while Uninterrupted.

#ifndef PPPROFILER_RECORDERS_PROFILE_FLAT_FLATPATHS_H
#define PPPROFILER_RECORDERS_PROFILE_FLAT_FLATPATHS_H

#include "FlatRecorder.h"
#include "core/Places.h"

namespace ppprofiler::rt {

/// The nodes of that scope and of those around it, below Caller. Only samples
/// and waits give them time. Null if there is no room.
Node *flatNode(FlatThread &Self, Node &Caller, const Code &Running,
               uint32_t Scope);

/// The functions between two frames of a stack, each of which has ended in a
/// jump to the next and so has no frame.
struct Jumps {
  static constexpr unsigned Most = 4;

  /// Outermost first, each at the call that it ended with.
  CodePoint Missing[Most];
  unsigned Count = 0;
  /// False if the call cannot have led to the inner frame.
  bool Fits = true;
};

/// Caller is at a call, and Callee is the next frame, or null for code without
/// probes. It goes by what the sites name or have called. Where they leave
/// several ways open, it gives only a function that all of them begin with.
Jumps jumpsBetween(FlatThread &Self, CodePoint Caller, const Code *Callee);

} // namespace ppprofiler::rt

#endif
