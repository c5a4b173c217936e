#include "Blocks.h"

#include "Slots.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

static CodeScope OutsideScope = {nullptr, NoScope};
static abi::SlotInfo OutsideSlot = abi::makeSlotInfo(0, abi::SlotKind::Event);
/// What a root block runs. Only these fields are ever read.
static Code Outside;

Node &Block::nodeAround(uint32_t Scope) {
  while (!nodes()[Scope])
    Scope = Running->Scopes[Scope].Parent;
  return *nodes()[Scope];
}

abi::Slot &Block::slotIn(uint32_t Scope) const {
  uint32_t Index = Running->SlotCount;
  while (Index > 0 && Running->scopeOf(Index) != Scope)
    --Index;
  return Running->scopeOf(Index) == Scope ? slot(Index) : ownSlot();
}

static void setNode(Block &Own, uint32_t Scope, Node *Entered) {
  PPPROFILER_ASSERT(Scope < Own.Running->ScopeCount && !Own.nodes()[Scope]);
  Own.nodes()[Scope] = Entered;
  if (Own.NodeIds && Entered)
    Own.NodeIds[Scope] = Entered->id();
}

// Blocks lie together, in records that readers skip, so that probes touch few
// cache lines and pages.
void *allocateStorage(PathThread &Self, uint32_t Counters, uint64_t Above) {
  constexpr uint64_t LeastRun = 256;
  constexpr uint64_t GreatestRun = 16384;
  uint64_t Below = alignUp(Counters * sizeof(uint64_t), BlockMap::Granule);
  uint64_t Size = Below + alignUp(Above, BlockMap::Granule);
  OwnBlocks::StorageRun &Run = Self.Blocks.Storage;
  if (Size > Run.End - Run.Next) {
    uint64_t Length = max(Size, min(max(Run.Taken / 4, LeastRun), GreatestRun));
    RecordBuilder<format::RecordHeader> Record(
        Self, Length + BlockMap::Granule - sizeof(format::RecordHeader));
    if (!Record)
      return nullptr;
    Run.Next = alignUp(addressOf(Record.get() + 1), BlockMap::Granule);
    Run.End = Run.Next + Length;
    Run.Taken += Length;
  }
  Run.Next += Size;
  return pointerAt<void>(Run.Next - Size + Below);
}

/// Makes a block with no nodes. Inherited is the parent's block, if this one is
/// to count in the same place.
static Block *makeBlock(PathThread &Self, Code &Running,
                        const Block *Inherited) {
  Process &P = Self.process();
  ProcessLock Lock(P);
  bool HasRecord = &Running != &Outside;
  if (HasRecord && !recordLayout(P, Running))
    return nullptr;
  if (Inherited && !Self.recording().File.takeOver(
                       reinterpret_cast<char *>(Inherited->counters()),
                       reinterpret_cast<char *>(&Inherited->ownSlot() + 1)))
    Inherited = nullptr;

  uint32_t IdsSize = Running.ScopeCount * sizeof(format::Id);
  uint64_t Above = sizeof(abi::BlockHeader) +
                   (Running.SlotCount + uint64_t{1}) * sizeof(abi::Slot);
  auto *Header = Inherited ? Inherited->Header
                           : static_cast<abi::BlockHeader *>(allocateStorage(
                                 Self, Running.CounterCount, Above));
  auto *Made =
      Header ? Self.make<Block>(Running.ScopeCount * sizeof(Node *)) : nullptr;
  if (!Made)
    return nullptr;
  Made->Home = &Self;
  Made->Running = &Running;
  Made->Header = Header;
  Made->Header->Position = Self.Position;
  initializeSlots(*Made);
  if (HasRecord) {
    RecordBuilder<format::BlockRecord> Record(Self, IdsSize);
    if (!Record)
      return nullptr;
    Record->Self = Made->Id = Self.recording().newId();
    Record->Layout = Running.Id;
    Record->Distance =
        static_cast<int64_t>(addressOf(Header) - addressOf(Record.get()));
    Record->Nodes = {sizeof(format::BlockRecord), IdsSize};
    Made->NodeIds = reinterpret_cast<format::Id *>(Record.get() + 1);
    Record.publish(format::Tag::Block);
  }
  Made->Older = Self.NewestBlock;
  Self.NewestBlock = Made;
  return Made;
}

/// Last, as a signal handler or another thread may then find it.
static Block *publish(PathThread &Self, Block &Made) {
  PPPROFILER_ASSERT(Made.nodes()[0]);
  Made.Entered = Made.nodes()[0];
  ProcessLock Lock(Self.process());
  return Self.Paths->Blocks.add(Self.process(), Made) ? &Made : nullptr;
}

Block *makeRootBlock(PathThread &Self, Node &Root) {
  Outside.Scopes = &OutsideScope;
  Outside.Slots = &OutsideSlot;
  Outside.ScopeCount = 1;
  Block *Made = makeBlock(Self, Outside, nullptr);
  if (!Made)
    return nullptr;
  setNode(*Made, 0, &Root);
  return publish(Self, *Made);
}

Node *enterScope(PathThread &Self, Block &Own, uint32_t Scope) {
  // Outermost first, without recursing, as the stack may be small.
  while (!Own.nodes()[Scope]) {
    uint32_t Next = Scope;
    while (!Own.nodes()[Own.Running->Scopes[Next].Parent])
      Next = Own.Running->Scopes[Next].Parent;
    const CodeScope &Entered = Own.Running->Scopes[Next];
    Node *Reached =
        childOf(Self, *Own.nodes()[Entered.Parent], *Entered.Subject).Reached;
    if (!Reached)
      return nullptr;
    setNode(Own, Next, Reached);
  }
  return Own.nodes()[Scope];
}

static Block *knownBlock(PathThread &Self, const RestoringKey &Key,
                         bool Restores) {
  if (!Restores)
    return Self.Blocks.Plain.find(Key.Own);
  const RestoringBlock *Known = Self.Blocks.Restoring.find(Key);
  return Known ? Known->Found : nullptr;
}

static bool remember(PathThread &Self, Block &Made, const RestoringKey &Key) {
  if (Made.Entered->CycleStart || Made.Entered->IsOverflow)
    if (auto *Newest = Self.Blocks.Newest.findOrAdd({Made.Running}, Self))
      Newest->Found = &Made;
  if (Made.RestoresPosition)
    return Self.Blocks.Restoring.add({Key, &Made}, Self);
  return Self.Blocks.Plain.insert(Made, Self);
}

static Block *calleeBlock(PathThread &Self, Spot From, Node *Caller,
                          Code &Running, bool Restores,
                          const Block *Inherited) {
  if (!Caller)
    return nullptr;
  Child Own = {Caller, true};
  if (Function *Subject = Running.Scopes[0].Subject)
    Own = childOf(Self, *Caller, *Subject);
  else if (!hasRoomBelow(Self, *Caller) &&
           !Self.Blocks.Plain.find({Caller, &Running}))
    Own.Reached = overflowRoot(Self);
  if (!Own.Reached)
    return nullptr;

  // Past the cap there is no path to keep right.
  Restores &= !Own.Reached->IsOverflow;
  RestoringKey Key = {
      {Own.Reached, &Running}, Caller, From.In->Running, From.Index};
  Block *Made = Inherited ? nullptr : knownBlock(Self, Key, Restores);
  if (!Made) {
    Made = makeBlock(Self, Running, Inherited);
    if (!Made)
      return nullptr;
    Made->Caller = From.In;
    Made->CallerSlot = From.Index;
    Made->EnteredFrom = &From.slot();
    Made->RestoresPosition = Restores;
    Made->Header->KeepsFrame = true;
    setNode(*Made, 0, Own.Reached);
    if (!publish(Self, *Made) || (!Inherited && !remember(Self, *Made, Key)))
      return nullptr;
  }
  // So a chain of tail calls keeps at most one frame for each function.
  if (Own.Recurses)
    Made->Header->KeepsFrame = false;
  return Made;
}

Block *calleeBlock(PathThread &Self, Spot From, Code &Running, bool Restores) {
  return calleeBlock(Self, From, enterScope(Self, *From.In, From.scope()),
                     Running, Restores, nullptr);
}

Block *overflowBlock(PathThread &Self, Code &Running) {
  return calleeBlock(Self, {Self.Root, 0}, overflowRoot(Self), Running, false,
                     nullptr);
}

static Block *regionBlock(PathThread &Self, Block &Outer, uint32_t Scope,
                          Node &Region, const Block *Inherited) {
  Block *Made = makeBlock(Self, *Outer.Running, Inherited);
  if (!Made)
    return nullptr;
  Made->Caller = &Outer;
  Made->RegionScope = Scope;
  Made->Region = Region.Subject;
  Made->EnteredFrom = &Outer.ownSlot();
  Made->Header->KeepsFrame = Outer.Header->KeepsFrame;
  for (uint32_t Each = Scope; Each != NoScope;
       Each = Outer.Running->Scopes[Each].Parent)
    setNode(*Made, Each, Each == Scope ? &Region : Outer.nodes()[Each]);
  return publish(Self, *Made);
}

Block *regionBlock(PathThread &Self, Block &Outer, uint32_t Scope,
                   Node &Region) {
  return regionBlock(Self, Outer, Scope, Region, nullptr);
}

Block *findAdopted(PathThread &Self, Block &Any) {
  if (Any.Home == &Self)
    return &Any;
  if (!Any.Caller)
    return Self.Root;
  const Adoption *Known = Self.Blocks.Adopted.find({&Any});
  return Known ? Known->Own : nullptr;
}

static Block *adoptBelow(PathThread &Self, Block &Caller, Block &Foreign) {
  // Another thread of the child may have taken its place over already.
  bool IsParents = Foreign.Home->Generation != Self.Generation &&
                   Self.Paths->Blocks.find(*Foreign.Header) == &Foreign;
  const Block *Inherited = IsParents ? &Foreign : nullptr;
  Block *Own = nullptr;
  if (!Foreign.Region) {
    Spot From = {&Caller, Foreign.CallerSlot};
    Own = calleeBlock(Self, From, enterScope(Self, Caller, From.scope()),
                      *Foreign.Running, Foreign.RestoresPosition, Inherited);
  } else if (Node *Around = enterScope(Self, Caller, Foreign.RegionScope)) {
    if (Node *Region = childOf(Self, *Around, *Foreign.Region).Reached)
      Own = regionBlock(Self, Caller, Foreign.RegionScope, *Region, Inherited);
  }
  if (Own && Foreign.Home->Generation == Self.Generation)
    Own->Moved = &Foreign;
  return Own && Self.Blocks.Adopted.add({{&Foreign}, Own}, Self) ? Own
                                                                 : nullptr;
}

Block *adopt(PathThread &Self, Block &Any) {
  if (Any.Home != &Self && Any.Home->Generation == Self.Generation) {
    __atomic_add_fetch(&Self.Paths->Sightings, 1, __ATOMIC_SEQ_CST);
    beginMigration(Self.process(), *Self.Paths);
  }
  // Outermost first, without recursing, as the stack may be small.
  while (!findAdopted(Self, Any)) {
    Block *Next = &Any;
    while (!findAdopted(Self, *Next->Caller))
      Next = Next->Caller;
    if (!adoptBelow(Self, *findAdopted(Self, *Next->Caller), *Next))
      return nullptr;
  }
  return findAdopted(Self, Any);
}

} // namespace ppprofiler::rt
