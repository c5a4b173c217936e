#include "CallTree.h"

#include "TreeThread.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

/// Recursion is exact until a thread has this many nodes inside cycles.
static constexpr uint32_t MaxNodesInCycles = 60000;
/// Deeper paths come from regions that never end.
static constexpr uint32_t MaxDepth = 16384;

static uint64_t usedBytes(const TreeThread &Self) {
  return Self.recording().ThreadBytes + Self.recording().File.ownSize();
}

bool isUnderSizeCap(const TreeThread &Self) {
  return usedBytes(Self) < Self.process().Chosen.MaxSize;
}

// The last eighth of the cap is for edges between overflow nodes. The nodes
// themselves, one for a function, are outside the cap.
bool hasRoomBelow(const TreeThread &Self, const Node &Caller) {
  uint64_t Cap = Self.process().Chosen.MaxSize;
  return !Caller.IsOverflow && Caller.Depth < MaxDepth &&
         !Self.recording().File.isNearlyFull() &&
         usedBytes(Self) < Cap - Cap / 8;
}

static bool record(TreeThread &Self, Function &Subject) {
  if (Subject.isRecordedIn(Self.Generation))
    return true;
  ProcessLock Lock(Self.process());
  return recordFunction(Self.process(), Subject);
}

/// The outermost node of Subject on the path to Innermost, if any.
static Node *earliest(Node &Innermost, const Function &Subject) {
  Node *Found = nullptr;
  for (Node *Each = &Innermost; Each; Each = Each->Parent)
    if (Each->Subject == &Subject)
      Found = Each;
  return Found;
}

static Node *makeNode(TreeThread &Self, Node &Parent, Function *Subject,
                      PairKey Key, uint32_t Flags) {
  if (Subject && !record(Self, *Subject))
    return nullptr;
  RecordBuilder<format::NodeRecord> Record(Self);
  auto *Made = Record ? Self.make<Node>() : nullptr;
  if (!Made)
    return nullptr;
  Record->Self = Self.recording().newId();
  Record->Thread = Self.Record->Self;
  Record->Parent = Parent.id();
  Record->Function = Subject ? Subject->Id : 0;
  Record->Flags = Flags;
  Made->Record = Record.publish(format::Tag::Node);

  static_cast<PairKey &>(*Made) = Key;
  Made->Parent = &Parent;
  Made->Subject = Subject;
  Made->CycleStart = Parent.CycleStart;
  Made->PathHash = Parent.PathHash;
  Made->Depth = Parent.Depth + 1;
  Made->IsRecursive = (Flags & format::NodeRecursive) != 0;
  Made->IsOverflow = Parent.IsOverflow || (Flags & format::NodeOverflow);
  Made->IsHot = Made->IsOverflow || !Subject;
  if (Subject && !Made->IsRecursive &&
      !(Subject->isRegion() && earliest(Parent, *Subject)))
    Made->PathHash += Subject->First * 0x9e3779b97f4a7c15 ^ Subject->Second;
  Self.Tree.NodesInCycles += Made->CycleStart != nullptr;
  return Self.addToIndex(*Made) ? Made : nullptr;
}

Node *overflowRoot(TreeThread &Self) {
  if (!Self.Tree.Overflow) {
    Self.recording().noteLoss(format::LossPaths);
    Self.Tree.Overflow =
        makeNode(Self, Self.Tree.Root, nullptr, {0, 1}, format::NodeOverflow);
  }
  return Self.Tree.Overflow;
}

Node *cutRoot(TreeThread &Self) {
  if (!Self.Tree.Cut)
    Self.Tree.Cut =
        makeNode(Self, Self.Tree.Root, nullptr, {0, 2}, format::NodeCut);
  return Self.Tree.Cut;
}

Node *handoverRoot(TreeThread &Self, Node &Origin, uintptr_t Address) {
  Node *Made = makeNode(Self, Self.Tree.Root, nullptr,
                        {addressOf(&Origin), Address}, format::NodeHandover);
  if (Made)
    Made->Record->Origin = Origin.id();
  return Made;
}

static Node *knownChild(TreeThread &Self, Node &Parent, Function &Subject) {
  return Self.Tree.Index.find<Node>(addressOf(&Parent), addressOf(&Subject));
}

static Node *makeChild(TreeThread &Self, Node &Parent, Function &Subject) {
  return makeNode(Self, Parent, &Subject,
                  {addressOf(&Parent), addressOf(&Subject)}, 0);
}

static Node *overflowNode(TreeThread &Self, Function &Subject) {
  Node *Root = overflowRoot(Self);
  if (!Root)
    return nullptr;
  Node *Known = knownChild(Self, *Root, Subject);
  return Known ? Known : makeChild(Self, *Root, Subject);
}

/// Recursion must reuse nodes, or the tree has no bound. A node is reused only
/// where the same set of functions is on the stack, which keeps totals exact.
static Node *recursiveNode(TreeThread &Self, Node &Parent, Node &Earlier) {
  Node *Start = Parent.CycleStart;
  if (!Start || Earlier.Depth < Start->Depth)
    Start = &Earlier;
  PairKey Key = {addressOf(Start) + Parent.PathHash,
                 addressOf(Earlier.Subject)};
  if (auto *Known = Self.Tree.Index.find<Node>(Key.First, Key.Second))
    return Known;
  if (Self.Tree.NodesInCycles >= MaxNodesInCycles) {
    Self.recording().noteLoss(format::LossRecursion);
    return &Earlier;
  }
  if (!hasRoomBelow(Self, Parent))
    return overflowNode(Self, *Earlier.Subject);
  Node *Made =
      makeNode(Self, Parent, Earlier.Subject, Key, format::NodeRecursive);
  if (Made)
    Made->CycleStart = Start;
  return Made;
}

Child childOf(TreeThread &Self, Node &Parent, Function &Subject) {
  if (Node *Known = knownChild(Self, Parent, Subject))
    return {Known, Known->IsOverflow != 0};
  if (Parent.IsOverflow)
    return {overflowNode(Self, Subject), true};
  // Regions of one name nest, as they are no recursion.
  if (Node *Earliest = Subject.isRegion() ? nullptr : earliest(Parent, Subject))
    return {recursiveNode(Self, Parent, *Earliest), true};
  if (!hasRoomBelow(Self, Parent))
    return {overflowNode(Self, Subject), true};
  return {makeChild(Self, Parent, Subject), false};
}

} // namespace ppprofiler::rt
