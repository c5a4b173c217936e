#include "Edges.h"

#include "Slots.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

using abi::EventKind;
using abi::SlotKind;

static uint64_t calleeHash(const Probe &Seen) {
  return Seen.What.Kind == EventKind::Steps ? 0 : Seen.Running.Hash;
}

bool fitsSlot(Spot From, const abi::Event &What) {
  switch (abi::kindOfSlot(From.info())) {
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
static bool hasRoomForEdge(const PathThread &Self, Spot From,
                           const Probe &Seen) {
  return Seen.What.Kind == EventKind::Steps ||
         (!Self.recording().File.isNearlyFull() &&
          (isUnderSizeCap(Self) ||
           (From.In->nodes()[0]->IsOverflow && !leadsToCallee(From.slot()) &&
            fitsSlot(From, Seen.What) && !(From.info() & abi::SlotIndirect))));
}

Edge *findEdge(PathThread &Self, Spot From, const Probe &Seen) {
  if (Edge *Known = Self.Edges.find({&From.slot(), calleeHash(Seen)}))
    return Known;
  return Self.Tree.Overflow && !hasRoomForEdge(Self, From, Seen)
             ? Self.Edges.find({nullptr, calleeHash(Seen)})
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
    return {};
  // Link-time optimisation has inlined it, so the address is its host's.
  if (isPlacedAt(P.Known, *From.In->Running, Seen.Running.Start) &&
      codeAt(P.Known, Seen.Running.Start) != &Seen.Running)
    return {};
  Whereabouts Returns = locate(P, ReturnAddress - 1);
  if (!Returns.Home)
    return {false, false};
  // After a jump the address is in some earlier caller. With no unwind tables
  // it cannot be placed, and libraries have them.
  return {true,
          !Returns.Start ||
              (abi::kindOfSlot(From.info()) == SlotKind::TailCall
                   ? codeAt(P.Known, Returns.Start) != nullptr
                   : isPlacedAt(P.Known, *From.In->Running, Returns.Start))};
}

/// Writes the edge's record, and one that shares its count for each further
/// scope that the event enters in Inside.
static format::SlotEdgeRecord *recordSteps(PathThread &Self, const Node &Caller,
                                           Block &Inside,
                                           const abi::Event &What) {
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

Edge *addEdge(PathThread &Self, Spot From, const Probe &Seen,
              uintptr_t ReturnAddress) {
  PPPROFILER_ASSERT(Local.IsChanging && From.In->Home == &Self);
  if (Edge *Known = findEdge(Self, From, Seen))
    return Known;
  Process &P = Self.process();
  bool HasSlot = hasRoomForEdge(Self, From, Seen);
  Origin Made;
  Block *Callee = nullptr;
  if (Seen.What.Kind != EventKind::Steps) {
    ProcessLock Lock(P);
    notePlace(P, Seen.Running, Seen.What, Seen.Address);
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
  if (!Record)
    return nullptr;
  Record->CalleeBlock = Callee ? Callee->Id : 0;
  if (HasSlot) {
    Record->Block = From.In->Id;
    Record->Slot = From.Index;
    Record->Flags = Made.IsDirect ? uint32_t{format::SlotEdgeDirect} : 0;
  }
  publishRecord(Record->Edge.Header, format::Tag::Edge);
  return Self.Edges.add({{HasSlot ? &From.slot() : nullptr, calleeHash(Seen)},
                         Record,
                         Callee,
                         nullptr,
                         nullptr},
                        Self);
}

RegionEdge *findRegionEdge(PathThread &Self, const RegionEdgeKey &Wanted) {
  if (RegionEdge *Known = Self.RegionEdges.find(Wanted))
    return Known;
  return Self.Tree.Overflow &&
                 !hasRoomBelow(Self, Wanted.Outer->nodeAround(Wanted.Scope))
             ? Self.RegionEdges.find({nullptr, 0, Wanted.Region})
             : nullptr;
}

RegionEdge *addRegionEdge(PathThread &Self, const RegionEdgeKey &Wanted) {
  if (RegionEdge *Known = findRegionEdge(Self, Wanted))
    return Known;
  Node *Caller = enterScope(Self, *Wanted.Outer, Wanted.Scope);
  bool HasRoom = Caller && hasRoomBelow(Self, *Caller);
  RegionEdgeKey Key =
      HasRoom ? Wanted : RegionEdgeKey{nullptr, 0, Wanted.Region};
  if (RegionEdge *Known = Self.RegionEdges.find(Key))
    return Known;
  if (!HasRoom)
    Caller = overflowRoot(Self);
  Node *Entered =
      Caller ? childOf(Self, *Caller, *Wanted.Region).Reached : nullptr;
  Block *Inside = Entered && HasRoom
                      ? regionBlock(Self, *Wanted.Outer, Wanted.Scope, *Entered)
                      : nullptr;
  if (!Entered || (HasRoom && !Inside))
    return nullptr;
  RecordBuilder<format::SlotEdgeRecord> Record(Self);
  if (!Record)
    return nullptr;
  Record->Edge.Caller = Caller->id();
  Record->Edge.Callee = Entered->id();
  return Self.RegionEdges.add({Key, Record.publish(format::Tag::Edge), Inside},
                              Self);
}

} // namespace ppprofiler::rt
