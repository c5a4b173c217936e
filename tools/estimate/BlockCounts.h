// What the counters of blocks mean: iterations, library calls, allocations and
// work, by node and by site.

#ifndef PPPROFILER_TOOLS_ESTIMATE_BLOCKCOUNTS_H
#define PPPROFILER_TOOLS_ESTIMATE_BLOCKCOUNTS_H

#include "format/Blocks.h"
#include "format/NodePlaces.h"
#include "llvm/ADT/DenseSet.h"

namespace ppprofiler {

class CountReader {
public:
  CountReader(const ProcessInput &In, const BlockTable &Blocks,
              const NodePlaces &Places);

  /// Fills the columns of CountedMetrics and the sites. Into has the places of
  /// the blocks' nodeOf, and of their callees.
  void addBlocks(llvm::ArrayRef<const Block *> Some, const NodePlaces &Into);
  uint64_t countOf(const Block &Own, format::Source From) const;
  /// For a call by name; null if it leads to no function of the profile.
  const Label *calleeOf(const CodeDetails::Call &Call) const;

  /// A direct edge from a slot.
  struct SlotUse {
    const Block *From;
    uint32_t Slot;
    format::Id Callee;
    uint64_t Calls;
  };
  llvm::ArrayRef<SlotUse> usesOf(const Block &Own, uint32_t Slot,
                                 uint32_t Slots) const;

  /// Those that have calls in Threads, and no counters in the blocks so far.
  std::vector<Label>
  functionsWithoutCounts(llvm::ArrayRef<Thread> Threads) const;

private:
  size_t indexOf(const Block &Own) const {
    assert(&Own >= Blocks.blocks().begin() && &Own < Blocks.blocks().end() &&
           "the block is of another table");
    return &Own - Blocks.blocks().data();
  }
  void findFunctions(const ProcessRecords &Records,
                     const FunctionLabels &Labels);
  void indexSlots(const ProcessRecords &Records);
  void addBlock(const Block &Own);
  void addCall(const Block &Own, const CodeDetails::Call &Call, NodePlace At);
  void addSite(NodePlace At, const CodeDetails::Call &Call, Label Callee,
               SiteFigures Figures);
  void addSite(NodePlace At, const void *Detail, Label Callee,
               SiteFigures Figures, llvm::function_ref<Site()> Describe);

  const Recording &File;
  const BlockTable &Blocks;
  const NodePlaces *Places;
  SiteCatalog &Sites;
  /// By symbol and unit, what a call by name reaches, where that has probes.
  llvm::DenseMap<std::pair<llvm::StringRef, uint64_t>, Label> Instrumented;
  std::vector<uint64_t> Entries;
  /// Ordered by block and slot.
  std::vector<SlotUse> Uses;
  /// Where each block's uses start, and then where the last ones end.
  std::vector<uint32_t> FirstUses;
  /// By detail, owner and callee. Many blocks share a layout.
  llvm::DenseMap<std::tuple<const void *, Label, Label>, SiteId> KnownSites;
  /// By thread and node, in WorkScale. It wraps, as weights may be negative.
  llvm::DenseMap<uint32_t, std::vector<uint64_t>> CodeWork;
  llvm::DenseSet<Label> Counted;
};

/// The site of a library call, in the code of Owner.
Site librarySite(const CodeDetails::Call &Call, Label Owner);

} // namespace ppprofiler

#endif
