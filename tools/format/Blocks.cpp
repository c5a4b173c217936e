#include "format/Blocks.h"

#include "llvm/Support/Endian.h"

using namespace llvm;
using support::endian::read64le;

namespace ppprofiler {

size_t Block::bytes() const {
  assert(Layout && "a block without a layout is left out");
  return Layout->Record->CounterCount * sizeof(uint64_t) +
         Layout->Record->SlotCount * sizeof(format::Slot);
}

uint64_t Block::counter(uint32_t Index) const {
  if (Index >= Layout->Record->CounterCount)
    return 0;
  uint64_t Below = (uint64_t{Index} + 1) * sizeof(uint64_t);
  uint64_t Count = read64le(Header - Below);
  if (!Flat)
    return Count;
  StringRef Excluded = spanText(*Flat, Flat->Excluded);
  Count = (IsStopped ? 0 : Count) -
          (Below <= Excluded.size() ? read64le(Excluded.end() - Below) : 0);
  // A copy may have caught a stop or a start half done.
  return static_cast<int64_t>(Count) < 0 ? 0 : Count;
}

format::Id Block::nodeOf(uint32_t Scope) const {
  assert(!Record != !Flat && "a block has exactly one record");
  return Flat ? idAt(*Layout->Record, Layout->Record->Scopes,
                     uint64_t{2} * Scope)
              : idAt(*Record, Record->Nodes, Scope);
}

uint32_t Block::scopeCount() const {
  return (Flat ? Layout->Record->Scopes.Size / 2 : Record->Nodes.Size) /
         sizeof(format::Id);
}

std::optional<uint32_t> Block::scopeAround(uint32_t Scope) const {
  assert(Flat && "only flat code keeps its scopes in its layout");
  uint32_t Outer =
      idAt(*Layout->Record, Layout->Record->Scopes, uint64_t{2} * Scope + 1);
  return Outer < Scope ? std::optional(Outer) : std::nullopt;
}

const format::SlotEdgeRecord *asSlotEdge(const format::EdgeRecord &Edge) {
  return Edge.Header.Size < sizeof(format::SlotEdgeRecord)
             ? nullptr
             : reinterpret_cast<const format::SlotEdgeRecord *>(&Edge);
}

/// Leaves it out unless its counters, header and slots are all inside File.
template <typename Kind>
void BlockTable::add(const Kind &Record, Block Own, StringRef File) {
  Own.Layout = findLayout(Record.Layout);
  if (!Own.Layout) {
    ++LeftOut;
    return;
  }
  const format::LayoutRecord &Layout = *Own.Layout->Record;
  assert(reinterpret_cast<const char *>(&Record) >= File.begin() &&
         reinterpret_cast<const char *>(&Record) < File.end() &&
         "the record is of another file");
  uint64_t Start = reinterpret_cast<const char *>(&Record) - File.data();
  uint64_t Offset = Start + static_cast<uint64_t>(Record.Distance);
  uint64_t Below = uint64_t{Layout.CounterCount} * sizeof(uint64_t);
  uint64_t Above = (Own.Flat ? 0 : sizeof(format::BlockHeader)) +
                   uint64_t{Layout.SlotCount} * sizeof(format::Slot);
  if (Offset < Below || Offset > File.size() || Above > File.size() - Offset) {
    ++LeftOut;
    return;
  }
  Own.Header = File.data() + Offset;
  BlockIndex.set(Record.Self, Blocks.size());
  Blocks.push_back(Own);
}

const CodeLayout *BlockTable::findLayout(format::Id Id) const {
  const size_t *Index = LayoutIndex.find(Id);
  return Index ? &Layouts[*Index] : nullptr;
}

BlockTable::BlockTable(const ProcessRecords &Records, StringRef File,
                       bool DecodesDetails) {
  IdMap<StringRef> Texts;
  for (const format::TextRecord *Record : Records.Texts)
    Texts.set(Record->Self, spanText(*Record, Record->Bytes));

  for (const format::LayoutRecord *Record : Records.Layouts) {
    std::optional<CodeDetails> Details =
        DecodesDetails ? decodeDetails(*Record, Texts) : CodeDetails();
    if (!Details) {
      ++LeftOut;
      continue;
    }
    LayoutIndex.set(Record->Self, Layouts.size());
    Layouts.push_back({Record, std::move(*Details)});
  }

  Blocks.reserve(Records.CounterBlocks.size() + Records.FlatBlocks.size());
  BlockIndex.reserve(Records.CounterBlocks.size());
  for (const format::BlockRecord *Record : Records.CounterBlocks)
    add(*Record, {Record, nullptr, nullptr, nullptr, false}, File);
  bool IsStopped = Records.Process->StoppedAtNs != 0;
  for (const format::CountersRecord *Record : Records.FlatBlocks)
    add(*Record, {nullptr, Record, nullptr, nullptr, IsStopped}, File);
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
      From && !From->Flat && Grown->Slot < From->Layout->Record->SlotCount)
    Count = read64le(From->Header + sizeof(format::BlockHeader) +
                     Grown->Slot * sizeof(format::Slot) +
                     offsetof(format::Slot, Count));
  return Edge.Calls + (Count & format::Unwatched ? Count & ~format::Unwatched
                                                 : Grown->HeldCalls);
}

} // namespace ppprofiler
