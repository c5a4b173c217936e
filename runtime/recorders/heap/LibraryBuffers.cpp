#include "LibraryBuffers.h"

#include "os/Imports.h"
#include "os/Memory.h"

namespace ppprofiler::rt {
namespace {

/// Too large for the stack.
struct Search {
  /// Any further block is removed, but not looked into.
  static constexpr size_t MostPending = 1 << 16;

  void lookInto(Heap &Blocks, Recording &Now, os::AddressRange Memory);

  uintptr_t Words[512];
  size_t PendingCount;
  os::AddressRange Pending[MostPending];
};

} // namespace

void Search::lookInto(Heap &Blocks, Recording &Now, os::AddressRange Memory) {
  for (uintptr_t At = alignUp(Memory.Start, sizeof(*Words)); At < Memory.End;
       At += sizeof(Words)) {
    size_t Count = min<size_t>(Memory.End - At, sizeof(Words)) / sizeof(*Words);
    if (!os::readMemory(Words, At, Count * sizeof(*Words)))
      continue;
    for (size_t I = 0; I < Count; ++I) {
      LiveBlock Block = Words[I] ? Blocks.find(Now, Words[I]) : LiveBlock();
      if (!Block.Owner || Block.Owner->Kind != BlockKind::AllocatedByLibrary)
        continue;
      Blocks.remove(Now, Block.Address, /*IsShortLived=*/false);
      if (PendingCount < MostPending)
        Pending[PendingCount++] = {Block.Address, Block.end()};
    }
  }
}

void removeLibraryBuffers(Heap &Blocks, Recording &Now,
                          os::AddressRange Variables) {
  size_t Size = alignUp(sizeof(Search), os::pageSize());
  auto *Work = static_cast<Search *>(os::mapPages(Size));
  if (!Work)
    return;
  // The streams are hidden meanwhile, as the library keeps a list of them.
  // Their buffers are its own.
  BlockTree Streams = {};
  for (uintptr_t Each = os::nextOpenStream(0);
       Each && !Streams.firstWithin(Each, Each + 1);
       Each = os::nextOpenStream(Each)) {
    LiveBlock Block = Blocks.remove(Now, Each, /*IsShortLived=*/false);
    if (!Streams.insert({Each, max<uint64_t>(Block.Size, 1), Block.Owner}))
      break;
    if (Block.Owner && Work->PendingCount < Search::MostPending)
      Work->Pending[Work->PendingCount++] = {Each, Block.end()};
  }
  Work->lookInto(Blocks, Now, Variables);
  while (Work->PendingCount)
    Work->lookInto(Blocks, Now, Work->Pending[--Work->PendingCount]);
  while (const LiveBlock *First = Streams.firstWithin(0, UINTPTR_MAX))
    if (LiveBlock Block = Streams.erase(First->Address); Block.Owner)
      Blocks.putBack(Now, Block, /*WasShortLived=*/false);
  os::unmapPages(Work, Size);
}

} // namespace ppprofiler::rt
