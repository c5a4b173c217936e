#include "format/Blocks.h"

#include "abi/ProbeAbi2.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using support::endian::read64le;

namespace ppprofiler {

uint64_t Block::counter(uint32_t Index) const {
  if (Index >= Layout->Record->CounterCount)
    return 0;
  return read64le(Header - (uint64_t{Index} + 1) * sizeof(uint64_t));
}

const format::SlotEdgeRecord *asSlotEdge(const format::EdgeRecord &Edge) {
  return Edge.Header.Size < sizeof(format::SlotEdgeRecord)
             ? nullptr
             : reinterpret_cast<const format::SlotEdgeRecord *>(&Edge);
}

/// Null unless the counters, the header and the slots are all inside File.
static const char *headerOf(const format::BlockRecord &Record,
                            const format::LayoutRecord &Layout,
                            StringRef File) {
  uint64_t Start = reinterpret_cast<const char *>(&Record) - File.data();
  uint64_t Offset = Start + static_cast<uint64_t>(Record.Distance);
  uint64_t Below = uint64_t{Layout.CounterCount} * sizeof(uint64_t);
  uint64_t Above = sizeof(abi2::BlockHeader) +
                   uint64_t{Layout.SlotCount} * sizeof(abi2::Slot);
  if (Offset < Below || Offset > File.size() || Above > File.size() - Offset)
    return nullptr;
  return File.data() + Offset;
}

BlockTable::BlockTable(const ProcessRecords &Records, StringRef File) {
  IdMap<StringRef> Texts;
  for (const format::TextRecord *Record : Records.Texts)
    Texts.set(Record->Self, spanText(*Record, Record->Bytes));

  IdMap<size_t> LayoutIndex;
  for (const format::LayoutRecord *Record : Records.Layouts) {
    std::optional<CodeDetails> Details = decodeDetails(*Record, Texts);
    if (!Details) {
      ++LeftOut;
      continue;
    }
    LayoutIndex.set(Record->Self, Layouts.size());
    Layouts.push_back({Record, std::move(*Details)});
  }

  BlockIndex.reserve(Records.CounterBlocks.size());
  for (const format::BlockRecord *Record : Records.CounterBlocks) {
    const size_t *Index = LayoutIndex.find(Record->Layout);
    const char *Header =
        Index ? headerOf(*Record, *Layouts[*Index].Record, File) : nullptr;
    if (!Header) {
      ++LeftOut;
      continue;
    }
    BlockIndex.set(Record->Self, Blocks.size());
    Blocks.push_back({Record, &Layouts[*Index], Header});
  }
}

const Block *BlockTable::find(format::Id Id) const {
  const uint32_t *Index = BlockIndex.find(Id);
  return Index ? &Blocks[*Index] : nullptr;
}

uint64_t BlockTable::callsOf(const format::EdgeRecord &Edge) const {
  const format::SlotEdgeRecord *Grown = asSlotEdge(Edge);
  if (!Grown || !(Grown->Flags & format::SlotEdgeOwnsSlot))
    return Edge.Calls;
  uint64_t Count = 0;
  if (const Block *From = find(Grown->Block);
      From && Grown->Slot < From->Layout->Record->SlotCount)
    Count = read64le(From->Header + sizeof(abi2::BlockHeader) +
                     Grown->Slot * sizeof(abi2::Slot) +
                     offsetof(abi2::Slot, Count));
  return Edge.Calls + (Count & abi2::Unwatched ? Count & ~abi2::Unwatched
                                               : Grown->HeldCalls);
}

} // namespace ppprofiler
