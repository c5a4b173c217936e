// A process's waits for locks and condition variables.

#ifndef PPPROFILER_TOOLS_ESTIMATE_LOCKRECORDS_H
#define PPPROFILER_TOOLS_ESTIMATE_LOCKRECORDS_H

#include "estimate/BlockCounts.h"

namespace ppprofiler {

/// Turns the records of waits into LockWaits. The trees must have their sites.
class LockReader {
public:
  LockReader(const ProcessInput &In, const BlockTable &Blocks,
             const NodePlaces &Places);

  /// With the record's own figures; none if it names something that is not
  /// there.
  std::optional<LockWait> waitOf(const format::LockWaitRecord &Record) const;

  // These two add to Process::LockWaits.

  void readEnded() const;
  /// Those that had begun by EndNs, with their time up to then.
  void readOpen(uint64_t EndNs) const;

private:
  CallChain chainOf(const format::CallPlace &Call) const;
  std::optional<LockIdentity> identityOf(const format::LockName &Name) const;
  CallChain sleepOf(const format::ThreadRecord &Running) const;

  const ProcessInput &In;
  const BlockTable &Blocks;
  const NodePlaces &Places;
  /// By thread, node and callee, the site with most of those calls.
  llvm::DenseMap<std::tuple<uint32_t, NodeId, Label>, const SiteCount *>
      Busiest;
  IdMap<uint32_t> ModuleIndices;
  IdMap<const format::TimeRecord *> Times;
};

/// Fills Process::LockWaits. EndNs is the last moment that is known of the
/// process.
void readLockRecords(const ProcessInput &In, const BlockTable &Blocks,
                     const NodePlaces &Places, uint64_t EndNs);

/// Leaves in Later what it has gained since Earlier, a state of the same
/// process.
void subtractLockWaits(std::vector<LockWait> &Later,
                       llvm::ArrayRef<LockWait> Earlier);

} // namespace ppprofiler

#endif
