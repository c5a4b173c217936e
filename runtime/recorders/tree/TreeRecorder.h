// Profile mode: a tree of call paths for each thread, with exact counts. Rare
// calls are timed, and samples divide the time of the rest.

#ifndef PPPROFILER_RECORDERS_TREE_TREERECORDER_H
#define PPPROFILER_RECORDERS_TREE_TREERECORDER_H

#include "TreeThread.h"

namespace ppprofiler::rt {

class TreeRecorder final : public Recorder {
public:
  Handler handler() const override;

  bool beginRecording(Process &P) override;
  void leaveFile(Process &P, Thread *Forking) override;
  void pause(Process &P) override;
  void unpause(Process &P) override;
  void reset(Process &P) override;
  void flush(Process &P) override;
  void prepareForSandbox(Process &P) override;

  ThreadOrigin originOfThisThread(Process &P) override;
  Thread *makeThread(Process &P) override;
  bool beginThread(Thread &Self) override;
  void endThread(Thread &Self) override;

  abi2::BlockHeader *enter(Thread &Self, const Probe &Seen, abi2::Slot &From,
                           uintptr_t ReturnAddress) override;
  abi2::BlockHeader *step(Thread &Self, const Probe &Seen,
                          abi2::BlockHeader &Header) override;
  void *enterFlat(Thread &Self, const Probe &Seen) override;
  void countTarget(Thread &Self, const Probe &Seen, void *Block,
                   uintptr_t Address) override;
  void leave(Thread &Self, abi2::BlockHeader &Header) override;
  void skip(Thread &Parents, const abi2::Event *What,
            abi2::BlockHeader &Header) override;
  abi2::BlockHeader *beginRegion(Thread &Self, Frame Where,
                                 Function &Region) override;
  abi2::BlockHeader *endRegion(Thread &Self, Frame Where) override;
  abi2::BlockHeader *resume(Thread &Self, Frame Where) override;
  void checkpoint(Thread &Self) override;
  uint64_t beginWait(Thread &Self) override;
  void endWait(Thread &Self, Frame Where, uint64_t Begun) override;
  void beginLockWait(Thread &Self, uintptr_t Lock) override;
  void endLockWait(Thread &Self, Frame Where) override;
  void findLockWait(Thread &Self, Frame Where, uintptr_t Lock) override;
  void release(Thread &Self, Frame Where, uintptr_t Lock) override;
  void beginSpawn(Thread &Self, uintptr_t Place) override;
  void endSpawn(Thread &Self, uintptr_t Handle) override;
  void handOver(Thread &Self, uintptr_t Function) override;
  format::HeapRecord *heapRecord(Thread &Self) override;
  void beginSetup(Thread *Self) override;
  void endSetup(Thread *Self) override;

private:
  TreeState State = {};
};

} // namespace ppprofiler::rt

#endif
