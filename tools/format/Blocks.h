// The blocks of one process: the memory in which its probes counted. A block
// that is in the table lies wholly inside the file.

#ifndef PPPROFILER_TOOLS_FORMAT_BLOCKS_H
#define PPPROFILER_TOOLS_FORMAT_BLOCKS_H

#include "format/CodeDetails.h"
#include "layout/Blocks.h"
#include "layout/Details.h"
#include "llvm/ADT/ArrayRef.h"

namespace ppprofiler {

struct CodeLayout {
  const format::LayoutRecord *Record;
  CodeDetails Details;
};

struct Block {
  /// One of these two is null.
  const format::BlockRecord *Record;
  const format::CountersRecord *Flat;
  const CodeLayout *Layout;
  /// Its format::BlockHeader, or the end of its counters.
  const char *Header;
  /// Recording was stopped when the file was last written.
  bool IsStopped;

  /// Those of its counters and slots.
  size_t bytes() const;
  /// 0 for an index that it does not have.
  uint64_t counter(uint32_t Index) const;
  /// Flat code has no nodes, and gives the scope's function.
  format::Id nodeOf(uint32_t Scope) const;
  uint32_t scopeCount() const;
  /// For flat code. None at the outermost.
  std::optional<uint32_t> scopeAround(uint32_t Scope) const;
};

/// Null for an edge of the first release's size.
const format::SlotEdgeRecord *asSlotEdge(const format::EdgeRecord &Edge);

class BlockTable {
public:
  /// File holds all of Records.
  /// Without DecodesDetails, every layout's Details are empty.
  BlockTable(const ProcessRecords &Records, llvm::StringRef File,
             bool DecodesDetails = true);
  BlockTable(const BlockTable &) = delete;
  BlockTable &operator=(const BlockTable &) = delete;

  llvm::ArrayRef<CodeLayout> layouts() const { return Layouts; }
  llvm::ArrayRef<Block> blocks() const { return Blocks; }
  const Block *find(format::Id Id) const;
  const CodeLayout *findLayout(format::Id Id) const;
  /// All of an edge's calls, those that are in its slot included.
  uint64_t callsOf(const format::EdgeRecord &Edge) const;
  /// Layouts that make no sense, and blocks with no layout or no memory.
  uint64_t leftOut() const { return LeftOut; }

private:
  template <typename Kind>
  void add(const Kind &Record, Block Own, llvm::StringRef File);

  std::vector<CodeLayout> Layouts;
  IdMap<size_t> LayoutIndex;
  std::vector<Block> Blocks;
  IdMap<uint32_t> BlockIndex;
  uint64_t LeftOut = 0;
};

} // namespace ppprofiler

#endif
