// The events of profile mode that the probes do not settle by themselves.
// Recorder.h says what each is for.

#ifndef PPPROFILER_RECORDERS_TREE_PROFILE_H
#define PPPROFILER_RECORDERS_TREE_PROFILE_H

#include "TreeThread.h"

namespace ppprofiler::rt {

/// See arch/ProbeEntries.h.
extern "C" void *ppprofilerTryTree(void *Context, uint64_t Argument,
                                   const abi2::Event *What);

abi2::BlockHeader *enterProfiled(TreeThread &Self, const Probe &Seen,
                                 abi2::Slot &From, uintptr_t ReturnAddress);
abi2::BlockHeader *stepProfiled(TreeThread &Self, const Probe &Seen,
                                abi2::BlockHeader &Header);
void leaveProfiled(TreeThread &Self, abi2::BlockHeader &Header);

abi2::BlockHeader *beginProfiledRegion(TreeThread &Self, Frame Where,
                                       Function &Region);
abi2::BlockHeader *endProfiledRegion(TreeThread &Self, Frame Where);
abi2::BlockHeader *resumeProfiled(TreeThread &Self, Frame Where);

/// Lets ppprofilerTryTree serve the thread until the recording next changes.
void allowFastPath(TreeThread &Self);

/// Brings the thread's account of time up to the present.
void checkpointProfile(TreeThread &Self);

} // namespace ppprofiler::rt

#endif
