// The blocks of one process: the memory in which its probes counted. A block
// that is in the table lies wholly inside the file.

#ifndef PPPROFILER_TOOLS_FORMAT_BLOCKS_H
#define PPPROFILER_TOOLS_FORMAT_BLOCKS_H

#include "format/CodeDetails.h"
#include "llvm/ADT/ArrayRef.h"

namespace ppprofiler {

struct CodeLayout {
  const format::LayoutRecord *Record;
  CodeDetails Details;
};

struct Block {
  const format::BlockRecord *Record;
  const CodeLayout *Layout;
  /// Its abi2::BlockHeader.
  const char *Header;

  /// 0 for an index that it does not have.
  uint64_t counter(uint32_t Index) const;
  format::Id nodeOf(uint32_t Scope) const {
    return idAt(*Record, Record->Nodes, Scope);
  }
};

/// Null for an edge of the first release's size.
const format::SlotEdgeRecord *asSlotEdge(const format::EdgeRecord &Edge);

class BlockTable {
public:
  /// File holds all of Records.
  BlockTable(const ProcessRecords &Records, llvm::StringRef File);
  BlockTable(const BlockTable &) = delete;
  BlockTable &operator=(const BlockTable &) = delete;

  llvm::ArrayRef<CodeLayout> layouts() const { return Layouts; }
  llvm::ArrayRef<Block> blocks() const { return Blocks; }
  const Block *find(format::Id Id) const;
  /// All of an edge's calls, those that are in its slot included.
  uint64_t callsOf(const format::EdgeRecord &Edge) const;
  /// Layouts that make no sense, and blocks with no layout or no memory.
  uint64_t leftOut() const { return LeftOut; }

private:
  std::vector<CodeLayout> Layouts;
  std::vector<Block> Blocks;
  IdMap<uint32_t> BlockIndex;
  uint64_t LeftOut = 0;
};

} // namespace ppprofiler

#endif
