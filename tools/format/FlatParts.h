// The counts of flat code, divided among the tests and the regions with items
// that they were made in. Each part is a block of its own.

#ifndef PPPROFILER_TOOLS_FORMAT_FLATPARTS_H
#define PPPROFILER_TOOLS_FORMAT_FLATPARTS_H

#include "format/Blocks.h"

namespace ppprofiler {

llvm::ArrayRef<uint64_t> countsOf(const format::RegionCountsRecord &Record);

/// Refers to the records that it was made of.
class FlatParts {
public:
  struct Part {
    const Block *Counts;
    /// The region's node; 0 for what the regions leave of a block.
    format::Id Region;
  };

  FlatParts(const ProcessRecords &Whole, const BlockTable &WholeBlocks);

  /// Those of the process, with the parts in the place of all its blocks.
  const ProcessRecords &records() const { return Records; }
  const BlockTable &blocks() const { return *Blocks; }
  llvm::ArrayRef<Part> parts() const { return Parts; }

private:
  ProcessRecords Records;
  /// That of a process which is not stopped, so that a counter is its count.
  format::ProcessRecord Running{};
  /// The records of the parts, each followed by its counters.
  std::vector<uint64_t> Words;
  std::vector<format::TargetRecord> Targets;
  std::optional<BlockTable> Blocks;
  std::vector<Part> Parts;
};

} // namespace ppprofiler

#endif
