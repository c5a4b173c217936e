// Profile mode: a tree of call paths for each thread, with exact counts. Rare
// calls are timed, and samples divide the time of the rest.

#ifndef PPPROFILER_RECORDERS_TREE_TREERECORDER_H
#define PPPROFILER_RECORDERS_TREE_TREERECORDER_H

#include "TreeThread.h"

namespace ppprofiler::rt {

class TreeRecorder final : public Recorder {
public:
  bool beginRecording(Process &P) override;
  void prepareForSandbox(Process &P) override;

  bool countsInline() const override { return !State.NodesMigrate; }
  void forgetCode(Process &P, uintptr_t Start, uintptr_t End) override;

  Thread *makeThread(Process &P) override;
  void beginThread(Thread &Self) override;
  void endThread(Thread &Self) override;

  EntryContexts enter(Thread &Self, const Site &Probe, uintptr_t) override;
  void exit(abi::Token Context) override;
  abi::Token endRegion(Thread &Self) override;
  void checkpoint(Thread &Self) override;
  void switched(Thread &Self) override;
  uint64_t beginWait(Thread &Self) override;
  void endWait(Thread &Self, uint64_t Begun) override;
  void beginSetup(Thread *Self) override;
  void endSetup(Thread *Self) override;

private:
  TreeState State = {};
};

} // namespace ppprofiler::rt

#endif
