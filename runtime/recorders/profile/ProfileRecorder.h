// Profile mode: a tree of call paths for each thread, with exact counts. Rare
// calls are timed, and samples divide the time of the rest. paths/PathThread.h
// names the layers that this puts together.

#ifndef PPPROFILER_RECORDERS_PROFILE_PROFILERECORDER_H
#define PPPROFILER_RECORDERS_PROFILE_PROFILERECORDER_H

#include "threads/ThreadsRecorder.h"

namespace ppprofiler::rt {

/// See arch/ProbeEntries.h.
extern "C" void *ppprofilerTryTree(void *Context, uint64_t Argument,
                                   const abi::Event *What);

class ProfileRecorder final : public ThreadsRecorder {
public:
  // ProfileRecorder.cpp
  Handler handler() const override;
  bool beginRecording(Process &P) override;
  Thread *makeThread(Process &P) override;
  HeapOwner *heapOwner(Thread &Any, BlockKind Kind,
                       const Frame *Asking) override;
  // Events.cpp
  abi::BlockHeader *enter(Thread &Any, const Probe &Seen, abi::Slot &Given,
                          uintptr_t ReturnAddress) override;
  abi::BlockHeader *step(Thread &Any, const Probe &Seen,
                         abi::BlockHeader &Header) override;
  // Regions.cpp
  abi::BlockHeader *beginRegion(Thread &Any, Frame Where,
                                Function &Region) override;
  abi::BlockHeader *endRegion(Thread &Any, Frame Where) override;
  abi::BlockHeader *resume(Thread &Any, Frame Where) override;
  Function *openRegion(Thread &Any, Frame Where) override;
};

} // namespace ppprofiler::rt

#endif
