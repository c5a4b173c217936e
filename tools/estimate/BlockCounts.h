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
              const NodePlaces &Places, bool KeepsLines = false);

  /// Fills the columns of CountedMetrics and the sites. Into has the places of
  /// the blocks' nodeOf, and of their callees.
  void addBlocks(llvm::ArrayRef<const Block *> Some, const NodePlaces &Into);
  /// Never less than 0, as a sum could be where a thread was stopped between
  /// calls. Ask for one block's counts together.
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
  /// The pieces of one line of a frame that is not folded, as far as they have
  /// one count.
  struct LinePieces {
    const CodeDetails::Frame *Frame;
    uint32_t Line;
    format::Source Count;
    LinePart Part;
    /// In format::SizeScale.
    uint64_t Size = 0;
  };

  llvm::ArrayRef<LinePieces> linesOf(const CodeDetails &Details);
  size_t indexOf(const Block &Own) const {
    assert(&Own >= Blocks.blocks().begin() && &Own < Blocks.blocks().end() &&
           "the block is of another table");
    return &Own - Blocks.blocks().data();
  }
  void findFunctions(const ProcessRecords &Records,
                     const FunctionLabels &Labels);
  void indexSlots(const ProcessRecords &Records);
  int64_t balanceOf(const Block &Own, format::Source From) const;
  std::vector<bool> findEnteredScopes(const Block &Own) const;
  void addBlock(const Block &Own);
  void addInlinedCalls(const Block &Own);
  void addWork(const Block &Own, const std::vector<bool> &IsEntered);
  void addLines(const Block &Own, const std::vector<bool> &IsEntered);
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
  bool KeepsLines;
  llvm::DenseMap<const CodeDetails *, std::vector<LinePieces>> Lines;
  /// The values of the sums of the block that was last asked about.
  mutable const Block *Summed = nullptr;
  mutable std::vector<int64_t> Sums;
};

/// The site of a library call, in the code of Owner.
Site librarySite(const CodeDetails::Call &Call, Label Owner);

} // namespace ppprofiler

#endif
