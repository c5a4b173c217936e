#include "Blocks.h"

#include "Control.h"
#include "TreeThread.h"
#include "core/Locks.h"

namespace ppprofiler::rt {
namespace {

/// Its key is a foreign block and zero.
struct Adoption : PairKey {
  Block *Own;
};

} // namespace

static CodeScope OutsideScope = {nullptr, NoScope};
static abi2::SlotInfo OutsideSlot =
    abi2::makeSlotInfo(0, abi2::SlotKind::Event);
/// What a root block runs. Only these fields are ever read.
static Code Outside;

Node &Block::nodeAround(uint32_t Scope) {
  while (!nodes()[Scope])
    Scope = Running->Scopes[Scope].Parent;
  return *nodes()[Scope];
}

static void setNode(Block &Own, uint32_t Scope, Node *Entered) {
  Own.nodes()[Scope] = Entered;
  if (Own.NodeIds && Entered)
    Own.NodeIds[Scope] = Entered->id();
}

// Blocks lie together, in records that readers skip, so that probes touch few
// cache lines and pages.
void *allocateStorage(TreeThread &Self, uint32_t Counters, uint64_t Above) {
  constexpr uint64_t LeastRun = 256;
  constexpr uint64_t GreatestRun = 16384;
  uint64_t Below = alignUp(Counters * sizeof(uint64_t), BlockMap::Granule);
  uint64_t Size = Below + alignUp(Above, BlockMap::Granule);
  TreeThread::StorageRun &Run = Self.Storage;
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
static Block *makeBlock(TreeThread &Self, Code &Running,
                        const Block *Inherited) {
  Process &P = Self.process();
  ProcessLock Lock(P);
  bool HasRecord = &Running != &Outside && !Running.IsOfAbi1;
  if (HasRecord && !recordLayout(P, Running))
    return nullptr;
  if (Inherited && !Self.recording().File.takeOver(
                       reinterpret_cast<char *>(Inherited->counters()),
                       reinterpret_cast<char *>(&Inherited->ownSlot() + 1)))
    Inherited = nullptr;

  uint32_t IdsSize = Running.ScopeCount * sizeof(format::Id);
  uint64_t Above = sizeof(abi2::BlockHeader) +
                   (Running.SlotCount + uint64_t{1}) * sizeof(abi2::Slot);
  auto *Header = Inherited ? Inherited->Header
                           : static_cast<abi2::BlockHeader *>(allocateStorage(
                                 Self, Running.CounterCount, Above));
  auto *Made =
      Header ? Self.make<Block>(Running.ScopeCount * sizeof(Node *)) : nullptr;
  if (!Made)
    return nullptr;
  Made->Home = &Self;
  Made->Running = &Running;
  Made->Header = Header;
  Made->Header->Position = Self.Position;
  for (uint32_t I = 0; I <= Running.SlotCount; ++I)
    Made->slot(I) = {abi2::RefusesAllKeys, 0, 0};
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
static Block *publish(TreeThread &Self, Block &Made) {
  ProcessLock Lock(Self.process());
  return Self.Shared->Map.add(Self.process(), Made) ? &Made : nullptr;
}

Block *makeRootBlock(TreeThread &Self, Node &Root) {
  Outside.Scopes = &OutsideScope;
  Outside.Slots = &OutsideSlot;
  Outside.ScopeCount = 1;
  Block *Made = makeBlock(Self, Outside, nullptr);
  if (!Made)
    return nullptr;
  setNode(*Made, 0, &Root);
  return publish(Self, *Made);
}

Node *enterScope(TreeThread &Self, Block &Own, uint32_t Scope) {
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

static Block *calleeBlock(TreeThread &Self, Spot From, Node *Caller,
                          Code &Running, bool Restores,
                          const Block *Inherited) {
  if (!Caller)
    return nullptr;
  Child Own = {Caller, true};
  if (Function *Subject = Running.Scopes[0].Subject)
    Own = childOf(Self, *Caller, *Subject);
  else if (!hasRoomBelow(Self, *Caller) &&
           !Self.Tree.Index.find<Block>(addressOf(Caller), addressOf(&Running)))
    Own.Reached = overflowRoot(Self);
  if (!Own.Reached)
    return nullptr;

  // Past the cap there is no path to keep right. Below it, all slots with this
  // key stand for one place on one path, so it does not matter which is
  // restored.
  Restores &= !Own.Reached->IsOverflow;
  PairKey Key = {addressOf(Own.Reached), addressOf(&Running)};
  if (Restores)
    Key.First += (addressOf(Caller) + From.In->Running->First + From.Index) *
                 0x9e3779b97f4a7c15;
  Block *Made =
      Inherited ? nullptr : Self.Tree.Index.find<Block>(Key.First, Key.Second);
  if (!Made) {
    Made = makeBlock(Self, Running, Inherited);
    if (!Made)
      return nullptr;
    static_cast<PairKey &>(*Made) = Key;
    Made->Caller = From.In;
    Made->Origin = From.Index;
    Made->EnteredFrom = &From.slot();
    Made->RestoresPosition = Restores;
    Made->Header->KeepsFrame = true;
    setNode(*Made, 0, Own.Reached);
    if (!publish(Self, *Made) || (!Inherited && !Self.addToIndex(*Made)))
      return nullptr;
  }
  // So a chain of tail calls keeps at most one frame for each function.
  if (Own.Recurses)
    Made->Header->KeepsFrame = false;
  return Made;
}

Block *calleeBlock(TreeThread &Self, Spot From, Code &Running, bool Restores) {
  return calleeBlock(Self, From, enterScope(Self, *From.In, From.scope()),
                     Running, Restores, nullptr);
}

Block *overflowBlock(TreeThread &Self, Code &Running) {
  return calleeBlock(Self, {Self.Root, 0}, overflowRoot(Self), Running, false,
                     nullptr);
}

static Block *regionBlock(TreeThread &Self, Block &Outer, uint32_t Scope,
                          Node &Region, const Block *Inherited) {
  Block *Made = makeBlock(Self, *Outer.Running, Inherited);
  if (!Made)
    return nullptr;
  Made->Caller = &Outer;
  Made->Origin = Scope;
  Made->Region = Region.Subject;
  Made->EnteredFrom = &Outer.ownSlot();
  Made->Header->KeepsFrame = Outer.Header->KeepsFrame;
  for (uint32_t Each = Scope; Each != NoScope;
       Each = Outer.Running->Scopes[Each].Parent)
    setNode(*Made, Each, Each == Scope ? &Region : Outer.nodes()[Each]);
  return publish(Self, *Made);
}

Block *regionBlock(TreeThread &Self, Block &Outer, uint32_t Scope,
                   Node &Region) {
  return regionBlock(Self, Outer, Scope, Region, nullptr);
}

Block *findAdopted(TreeThread &Self, Block &Any) {
  if (Any.Home == &Self)
    return &Any;
  if (!Any.Caller)
    return Self.Root;
  auto *Known = Self.Tree.Index.find<Adoption>(addressOf(&Any), 0);
  return Known ? Known->Own : nullptr;
}

static Block *adoptBelow(TreeThread &Self, Block &Caller, Block &Foreign) {
  // Another thread of the child may have taken its place over already.
  bool IsParents = Foreign.Home->Generation != Self.Generation &&
                   Self.Shared->Map.find(*Foreign.Header) == &Foreign;
  const Block *Inherited = IsParents ? &Foreign : nullptr;
  Block *Own = nullptr;
  if (!Foreign.Region) {
    Spot From = {&Caller, Foreign.Origin};
    Own = calleeBlock(Self, From, enterScope(Self, Caller, From.scope()),
                      *Foreign.Running, Foreign.RestoresPosition, Inherited);
  } else if (Node *Around = enterScope(Self, Caller, Foreign.Origin)) {
    if (Node *Region = childOf(Self, *Around, *Foreign.Region).Reached)
      Own = regionBlock(Self, Caller, Foreign.Origin, *Region, Inherited);
  }
  auto *Made = Own ? Self.make<Adoption>() : nullptr;
  if (!Made)
    return nullptr;
  *Made = {{addressOf(&Foreign), 0}, Own};
  return Self.addToIndex(*Made) ? Own : nullptr;
}

Block *adopt(TreeThread &Self, Block &Any) {
  if (Any.Home != &Self && Any.Home->Generation == Self.Generation)
    beginMigration(Self.process(), *Self.Shared);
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
