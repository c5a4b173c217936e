#include "Edges.h"

#include "arch/Processor.h"
#include "core/Control.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

using abi2::EventKind;
using abi2::SlotKind;

static uint64_t calleeKey(const Probe &Seen) {
  return Seen.What.Kind == EventKind::Steps ? 0 : Seen.Running.First;
}

/// Whether the edge is the one that the slot was made for.
static bool fitsSlot(Spot From, const abi2::Event &What) {
  switch (abi2::kindOfSlot(From.info())) {
  case SlotKind::Event:
    return What.Kind == EventKind::Steps;
  case SlotKind::DirectCall:
    return What.Kind == EventKind::DirectEntry;
  default:
    return What.Kind == EventKind::Entry;
  }
}

/// Past the cap, an event's slot and an overflow block's may still have one
/// edge. There are only so many of those, and their probes would be slow
/// without.
static bool hasRoomForEdge(const TreeThread &Self, Spot From,
                           const Probe &Seen) {
  return Seen.What.Kind == EventKind::Steps ||
         (!Self.recording().File.isNearlyFull() &&
          (isUnderSizeCap(Self) ||
           (From.In->nodes()[0]->IsOverflow && !From.slot().Callee &&
            fitsSlot(From, Seen.What) && !(From.info() & abi2::SlotIndirect))));
}

/// The overflow root has no slot, so its node's address serves.
static Edge *overflowEdge(TreeThread &Self, const Probe &Seen) {
  return Self.Tree.Index.find<Edge>(addressOf(Self.Tree.Overflow) + 1,
                                    calleeKey(Seen));
}

Edge *findEdge(TreeThread &Self, Spot From, const Probe &Seen) {
  if (auto *Known =
          Self.Tree.Index.find<Edge>(addressOf(&From.slot()), calleeKey(Seen)))
    return Known;
  return Self.Tree.Overflow && !hasRoomForEdge(Self, From, Seen)
             ? overflowEdge(Self, Seen)
             : nullptr;
}

namespace {

/// Who made a call, as far as its return address tells.
struct Origin {
  /// The slot's own call, and not a callback or a signal handler.
  bool IsDirect = true;
  /// The caller stores its position before it calls again.
  bool StoresPosition = true;
};

} // namespace

static Origin originOf(const Process &P, Spot From, const Probe &Seen,
                       uintptr_t ReturnAddress) {
  if (!fitsSlot(From, Seen.What))
    return {false, false};
  if (!ReturnAddress)
    return {true, !Seen.Running.IsOfAbi1};
  // Link-time optimisation has inlined it, so the address is its host's.
  if (isPlacedAt(P.Known, *From.In->Running, Seen.Running.Start) &&
      codeAt(P.Known, Seen.Running.Start) != &Seen.Running)
    return {};
  Whereabouts Returns = locate(P, ReturnAddress - 1);
  if (!Returns.IsInModule)
    return {false, false};
  // After a jump the address is in some earlier caller. With no unwind tables
  // it cannot be placed, and libraries have them.
  return {true,
          !Returns.Start ||
              (abi2::kindOfSlot(From.info()) == SlotKind::TailCall
                   ? codeAt(P.Known, Returns.Start) != nullptr
                   : isPlacedAt(P.Known, *From.In->Running, Returns.Start))};
}

/// Writes the edge's record, and one that shares its count for each further
/// scope that the event enters in Inside.
static format::SlotEdgeRecord *recordSteps(TreeThread &Self, const Node &Caller,
                                           Block &Inside,
                                           const abi2::Event &What) {
  RecordBuilder<format::SlotEdgeRecord> Counting(Self);
  if (!Counting)
    return nullptr;
  Counting->Edge.Caller = Caller.id();
  bool IsFirst = true;
  for (uint32_t I = 0; I < What.StepCount; ++I) {
    if (leaves(stepsOf(What)[I]))
      continue;
    uint32_t Scope = scopeOfStep(stepsOf(What)[I]);
    Node *Entered = enterScope(Self, Inside, Scope);
    if (!Entered)
      return nullptr;
    uint32_t Around = Inside.Running->Scopes[Scope].Parent;
    format::Id From =
        Around == NoScope ? Caller.id() : Inside.nodes()[Around]->id();
    // The first step of an entry may be into code that is inlined, which the
    // slot's call site does not call.
    if (IsFirst && (Scope == 0 || What.Kind == EventKind::Steps)) {
      Counting->Edge.Caller = From;
      Counting->Edge.Callee = Entered->id();
    } else {
      RecordBuilder<format::SharedEdgeRecord> Shared(Self);
      if (!Shared)
        return nullptr;
      Shared->Caller = From;
      Shared->Callee = Entered->id();
      Shared->Distance =
          addressOf(&Shared->Header) - addressOf(&Counting->Edge);
      Shared.publish(format::Tag::SharedEdge);
    }
    IsFirst = false;
  }
  return Counting.get();
}

Edge *addEdge(TreeThread &Self, Spot From, const Probe &Seen,
              uintptr_t ReturnAddress) {
  if (Edge *Known = findEdge(Self, From, Seen))
    return Known;
  Process &P = Self.process();
  bool HasSlot = hasRoomForEdge(Self, From, Seen);
  Origin Made;
  Block *Callee = nullptr;
  if (Seen.What.Kind != EventKind::Steps) {
    ProcessLock Lock(P);
    notePlace(P, Seen.Running, Seen.Address);
    Made = originOf(P, From, Seen, ReturnAddress);
    Callee = HasSlot ? calleeBlock(Self, From, Seen.Running,
                                   Seen.Running.MovesPosition &&
                                       !Made.StoresPosition)
                     : overflowBlock(Self, Seen.Running);
    if (!Callee)
      return nullptr;
  }
  format::SlotEdgeRecord *Record =
      recordSteps(Self, HasSlot ? From.node() : *Self.Tree.Overflow,
                  Callee ? *Callee : *From.In, Seen.What);
  auto *Added = Record ? Self.make<Edge>() : nullptr;
  if (!Added)
    return nullptr;
  Record->CalleeBlock = Callee ? Callee->Id : 0;
  if (HasSlot) {
    Record->Block = From.In->Id;
    Record->Slot = From.Index;
    Record->Flags = Made.IsDirect ? uint32_t{format::SlotEdgeDirect} : 0;
  }
  publishRecord(Record->Edge.Header, format::Tag::Edge);
  *Added = {
      {HasSlot ? addressOf(&From.slot()) : addressOf(Self.Tree.Overflow) + 1,
       calleeKey(Seen)},
      Record,
      Callee,
      nullptr,
      nullptr};
  return Self.addToIndex(*Added) ? Added : nullptr;
}

/// A block is larger than any scope's number, so no other key is the same.
static PairKey regionKey(Block &Outer, uint32_t Scope, Function &Region) {
  return {addressOf(&Outer) + Scope, addressOf(&Region)};
}

Edge *findRegionEdge(TreeThread &Self, Block &Outer, uint32_t Scope,
                     Function &Region) {
  PairKey Key = regionKey(Outer, Scope, Region);
  if (auto *Known = Self.Tree.Index.find<Edge>(Key.First, Key.Second))
    return Known;
  return Self.Tree.Overflow && !hasRoomBelow(Self, Outer.nodeAround(Scope))
             ? Self.Tree.Index.find<Edge>(addressOf(Self.Tree.Overflow) + 1,
                                          Key.Second)
             : nullptr;
}

Edge *addRegionEdge(TreeThread &Self, Block &Outer, uint32_t Scope,
                    Function &Region) {
  if (Edge *Known = findRegionEdge(Self, Outer, Scope, Region))
    return Known;
  Node *Caller = enterScope(Self, Outer, Scope);
  bool HasRoom = Caller && hasRoomBelow(Self, *Caller);
  if (!HasRoom)
    Caller = overflowRoot(Self);
  Node *Entered = Caller ? childOf(Self, *Caller, Region).Reached : nullptr;
  Block *Inside =
      Entered && HasRoom ? regionBlock(Self, Outer, Scope, *Entered) : nullptr;
  if (!Entered || (HasRoom && !Inside))
    return nullptr;
  RecordBuilder<format::SlotEdgeRecord> Record(Self);
  auto *Added = Record ? Self.make<Edge>() : nullptr;
  if (!Added)
    return nullptr;
  Record->Edge.Caller = Caller->id();
  Record->Edge.Callee = Entered->id();
  *Added = {HasRoom ? regionKey(Outer, Scope, Region)
                    : PairKey{addressOf(Caller) + 1, addressOf(&Region)},
            Record.publish(format::Tag::Edge), Inside, nullptr, nullptr};
  return Self.addToIndex(*Added) ? Added : nullptr;
}

static bool ownsSlot(const Edge &Any) {
  return Any.Record->Flags & format::SlotEdgeOwnsSlot;
}

/// From the slot to the block that its probes are to find there.
static int64_t distanceOf(const Edge &Hot) {
  return Hot.Callee
             ? static_cast<int64_t>(addressOf(Hot.Callee->Header) - Hot.First)
             : 0;
}

bool mayStopWatching(const TreeThread &Self, const Edge &Hot, Spot From,
                     const abi2::Event &What) {
  if (Self.Shared->BlocksMigrate || &Hot.slot() != &From.slot() ||
      (From.slot().Count & abi2::Unwatched))
    return false;
  if (ownsSlot(Hot))
    return true;
  if (From.slot().Callee || !fitsSlot(From, What) || !From.In->Id ||
      (Hot.Callee && !Hot.Callee->Id) ||
      distanceOf(Hot) != static_cast<abi2::Relative>(distanceOf(Hot)))
    return false;
  return Hot.Record->Edge.Calls >= CallsToWinSlot ||
         ((Hot.Record->Flags & format::SlotEdgeDirect) &&
          !(From.info() & abi2::SlotIndirect));
}

void stopWatching(TreeThread &Self, Edge &Hot, Spot From,
                  const abi2::Event &What) {
  ProcessLock Lock(Self.process());
  if (!mayStopWatching(Self, Hot, From, What) ||
      Self.process().Clock.isStopped())
    return;
  abi2::Slot &Own = From.slot();
  Own.Callee = static_cast<abi2::Relative>(distanceOf(Hot));
  if (What.Kind == EventKind::Entry)
    Own.RefusedKeys = ~What.Number;
  Hot.Record->Flags |= format::SlotEdgeOwnsSlot;
  __atomic_store_n(&Own.Count, abi2::Unwatched | Hot.Record->HeldCalls,
                   __ATOMIC_RELEASE);
  // A probe may have undone watchEdges, so the edge may still be listed.
  if (!Hot.Next) {
    Hot.Next = Self.Unwatched ? Self.Unwatched : &Hot;
    Self.Unwatched = &Hot;
  }
}

void watchEdges(TreeThread &Any) {
  constexpr unsigned MostAttempts = 8;
  while (Edge *Hot = Any.Unwatched) {
    Any.Unwatched = Hot->Next == Hot ? nullptr : Hot->Next;
    Hot->Next = nullptr;
    uint64_t &Count = Hot->slot().Count;
    // Another thread may be in the middle of adding one, and put the count
    // back.
    for (unsigned I = 0;
         I < MostAttempts &&
         (__atomic_load_n(&Count, __ATOMIC_SEQ_CST) & abi2::Unwatched);
         ++I) {
      Hot->Record->HeldCalls = Count & ~abi2::Unwatched;
      Hot->Record->HeldCalls =
          __atomic_exchange_n(&Count, 0, __ATOMIC_SEQ_CST) & ~abi2::Unwatched;
      for (unsigned Spin = 0; &Any != Local.Self && Spin < 16; ++Spin)
        arch::spinPause();
    }
  }
}

} // namespace ppprofiler::rt
