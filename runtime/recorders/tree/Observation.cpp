#include "Observation.h"

#include "Edges.h"
#include "Profile.h"
#include "arch/ProbeEntries.h"

namespace ppprofiler::rt {

Observation observeLibraryCall(Spot Position) {
  bool IsCall = Position.In->Id &&
                abi2::kindOfSlot(Position.info()) != abi2::SlotKind::Event;
  return {&Position.node(), IsCall ? Position : Spot()};
}

/// A timed callee would have moved the position, so one that has not is not
/// running.
static Node *nodeOfCallee(Block &Callee) {
  uint32_t Open = Callee.Running->EntryScope;
  if (Open == NoScope) {
    // It is never timed.
    Callee.nodes()[0]->IsHot |=
        Callee.Running->Scopes[0].Subject && !Callee.nodes()[0]->TimedCalls;
    Open = 0;
  }
  Node &Inside = Callee.nodeAround(Open);
  return Inside.IsHot ? &Inside : nullptr;
}

static Block *ownerOfSlot(TreeThread &Self, Spot Position) {
  const abi2::Slot &Own = Position.slot();
  if (!Own.Callee || abi2::kindOfSlot(Position.info()) == abi2::SlotKind::Event)
    return nullptr;
  return Self.Shared->Map.find(
      *pointerAt<abi2::BlockHeader>(addressOf(&Own) + Own.Callee));
}

/// The place in Inner's caller that led to it.
static Node &nodeOfCaller(const Block &Inner) {
  return Inner.Region ? Inner.Caller->nodeAround(Inner.Origin)
                      : Spot{Inner.Caller, Inner.Origin}.node();
}

/// For an address whose machine function is known to have probes.
static Node *findByStart(TreeThread &Self, Spot Position, const Code &Outermost,
                         uintptr_t Start) {
  const Catalog &Known = Self.process().Known;
  if (isPlacedAt(Known, *Position.In->Running, Start))
    return &Position.node();
  if (auto *Taken = Self.Tree.Index.find<Edge>(addressOf(&Position.slot()),
                                               Outermost.First))
    if (Node *Inside = nodeOfCallee(*Taken->Callee))
      return Inside;
  for (Block *Each = Position.In; Each->Caller; Each = Each->Caller)
    if (isPlacedAt(Known, *Each->Caller->Running, Start))
      return &nodeOfCaller(*Each);
  // Past the cap, neither the edge nor the caller may be known.
  if (Self.Tree.Overflow && Outermost.Scopes[0].Subject)
    return Self.Tree.Index.find<Node>(addressOf(Self.Tree.Overflow),
                                      addressOf(Outermost.Scopes[0].Subject));
  return nullptr;
}

/// How far Address is from where the function's entry calls out, which is at
/// its top or with the rare code at its bottom. It is huge on the wrong side.
static uintptr_t distanceTo(const Code &Running, uintptr_t Address) {
  if (!Running.EntryAddress)
    return UINTPTR_MAX;
  return Running.CallsOutAtTop ? Address - Running.EntryAddress
                               : Running.EntryAddress - Address;
}

/// For code that has no unwind tables, or is split into several parts.
static Node *findByDistance(TreeThread &Self, Spot Position,
                            uintptr_t Address) {
  Node *Nearest = &Position.node();
  uintptr_t Least = distanceTo(*Position.In->Running, Address);
  auto Consider = [&](const Code &Running, Node *Inside) {
    if (Inside && distanceTo(Running, Address) < Least) {
      Least = distanceTo(Running, Address);
      Nearest = Inside;
    }
  };
  if (Block *Callee = ownerOfSlot(Self, Position))
    Consider(*Callee->Running, nodeOfCallee(*Callee));
  for (Block *Each = Position.In; Each->Caller; Each = Each->Caller)
    Consider(*Each->Caller->Running, &nodeOfCaller(*Each));
  return Nearest;
}

/// If so the call leads to no library, whatever the address.
static bool callsProbedCode(TreeThread &Self, Spot Position) {
  Block *Callee = ownerOfSlot(Self, Position);
  const auto *Owner =
      Callee ? Self.Tree.Index.find<Edge>(addressOf(&Position.slot()),
                                          Callee->Running->First)
             : nullptr;
  return Owner && (Owner->Record->Flags & format::SlotEdgeDirect) &&
         !(Position.info() & abi2::SlotIndirect);
}

Observation observe(TreeThread &Self, Spot Position, uintptr_t Address) {
  Whereabouts Where = locate(Self.process(), Address);
  if (Where.Start == reinterpret_cast<uintptr_t>(arch::ppprofilerTreeEntry) ||
      Where.Start == reinterpret_cast<uintptr_t>(ppprofilerTryTree))
    return {&Position.node(), {}, true};
  if (const Code *Outermost = codeAt(Self.process().Known, Where.Start)) {
    Node *Found = findByStart(Self, Position, *Outermost, Where.Start);
    return {Found ? Found : &Position.node()};
  }
  if (Where.IsInModule && (!Where.Start || callsProbedCode(Self, Position)))
    return {findByDistance(Self, Position, Address)};
  return observeLibraryCall(Position);
}

} // namespace ppprofiler::rt
