#include "CallTree.h"

#include "TreeThread.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

/// Recursion is exact until a thread has this many nodes inside cycles.
static constexpr uint32_t MaxNodesInCycles = 60000;
/// Deeper paths come from regions that never end.
static constexpr uint32_t MaxDepth = 16384;

static uint64_t usedBytes(const TreeThread &Self) {
  return Self.recording().ThreadBytes + Self.recording().File.size();
}

bool isUnderSizeCap(const TreeThread &Self) {
  return usedBytes(Self) < Self.process().Chosen.MaxSize;
}

/// The last eighth of the cap is for edges between overflow nodes. The nodes
/// themselves, one for a function, are outside the cap.
static bool hasRoomBelow(const TreeThread &Self, const Node &Caller) {
  if (&Caller == Self.Tree.Overflow)
    return true;
  if (Self.recording().File.isNearlyFull() || Caller.Depth >= MaxDepth)
    return false;
  uint64_t Cap = Self.process().Chosen.MaxSize;
  return usedBytes(Self) < (Caller.IsOverflow ? Cap : Cap - Cap / 8);
}

static format::Id idOf(const Node &N) { return N.Record ? N.Record->Self : 0; }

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
  auto *Made = static_cast<Node *>(Self.allocateMemory(sizeof(Node)));
  if (!Made)
    return nullptr;
  {
    ProcessLock Lock(Self.process());
    Made->Position = Self.Tree.Hot.addPosition(Self.recording(), *Made);
  }
  if (!Made->Position)
    return nullptr;
  RecordBuilder<format::NodeRecord> Record(Self);
  if (!Record)
    return nullptr;
  Record->Self = Self.recording().newId();
  Record->Thread = Self.Record->Self;
  Record->Parent = idOf(Parent);
  Record->Function = Subject ? Subject->Id : 0;
  Record->Flags = Flags;
  Made->Record = Record.publish(format::Tag::Node);

  static_cast<PairKey &>(*Made) = Key;
  Made->Home = &Self;
  Made->Parent = &Parent;
  Made->Subject = Subject;
  Made->CycleStart = Parent.CycleStart;
  Made->PathHash = Parent.PathHash;
  Made->Depth = Parent.Depth + 1;
  Made->IsRecursive = (Flags & format::NodeRecursive) != 0;
  Made->IsOverflow = Parent.IsOverflow || (Flags & format::NodeOverflow);
  Made->IsHot = Made->IsOverflow;
  if (Subject && !Made->IsRecursive &&
      !(Subject->isRegion() && earliest(Parent, *Subject)))
    Made->PathHash += Subject->First * 0x9e3779b97f4a7c15 ^ Subject->Second;
  Self.Tree.NodesInCycles += Made->CycleStart != nullptr;
  return Self.addToIndex(*Made) ? Made : nullptr;
}

static Node *overflowRoot(TreeThread &Self) {
  if (!Self.Tree.Overflow) {
    Self.recording().noteLoss(format::LossPaths);
    Self.Tree.Overflow =
        makeNode(Self, Self.Tree.Root, nullptr, {0, 1}, format::NodeOverflow);
  }
  return Self.Tree.Overflow;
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
  Node *Made =
      makeNode(Self, Parent, Earlier.Subject, Key, format::NodeRecursive);
  if (Made)
    Made->CycleStart = Start;
  return Made;
}

static Node *childOf(TreeThread &Self, Node &Parent, Function &Subject,
                     bool &Recurses) {
  // A region is left by way of its parent, so it is never shared.
  Node *Above = &Parent;
  if (Parent.IsOverflow && !Subject.isRegion()) {
    Recurses = true;
    Above = Self.Tree.Overflow;
  } else if (!Subject.isRegion()) {
    if (Node *Earliest = earliest(Parent, Subject)) {
      Recurses = true;
      return recursiveNode(Self, Parent, *Earliest);
    }
  }
  PairKey Key = {addressOf(Above), addressOf(&Subject)};
  if (auto *Known = Self.Tree.Index.find<Node>(Key.First, Key.Second))
    return Known;
  return makeNode(Self, *Above, &Subject, Key, 0);
}

namespace {

/// Follows a site's steps, and writes an edge record for each entry.
class StepWalker {
public:
  StepWalker(TreeThread &Self, const Site &Probe, Edge &Made)
      : Self(Self), Probe(Probe), Made(Made) {}

  /// Takes the steps inside From, and its exit if it has one. Gives From if it
  /// was left, else the innermost node that stays open; null if there is no
  /// room.
  Node *walk(Node &From) {
    while (Step < Probe.StepCount) {
      Function *Subject = Probe.Steps[Step++];
      WasLeft = !Subject;
      if (WasLeft)
        return &From;
      Node *Child = childOf(Self, From, *Subject, Made.Recurses);
      if (!Child || !record(From, *Child))
        return nullptr;
      Node *Reached = walk(*Child);
      if (!Reached || !WasLeft)
        return Reached;
      WasLeft = false;
    }
    return &From;
  }

private:
  bool record(const Node &Caller, const Node &Callee) {
    if (!Counting) {
      RecordBuilder<format::EdgeRecord> Record(Self);
      if (!Record)
        return false;
      Record->Caller = idOf(Caller);
      Record->Callee = idOf(Callee);
      Counting = Record.publish(format::Tag::Edge);
      Made.Calls = &Counting->Calls;
      return true;
    }
    RecordBuilder<format::SharedEdgeRecord> Record(Self);
    if (!Record)
      return false;
    Record->Caller = idOf(Caller);
    Record->Callee = idOf(Callee);
    Record->Distance = addressOf(&Record->Header) - addressOf(Counting);
    Record.publish(format::Tag::SharedEdge);
    return true;
  }

  TreeThread &Self;
  const Site &Probe;
  Edge &Made;
  format::EdgeRecord *Counting = nullptr;
  uint32_t Step = 0;
  bool WasLeft = false;
};

/// Its key is a foreign node and zero.
struct Adoption : PairKey {
  Node *Own;
};

} // namespace

Node *findAdopted(TreeThread &Self, Node &Foreign) {
  if (Foreign.Home == &Self)
    return &Foreign;
  auto *Known = Self.Tree.Index.find<Adoption>(addressOf(&Foreign), 0);
  return Known ? Known->Own : nullptr;
}

Edge *findEdge(TreeThread &Self, Node &Caller, const Site &Probe) {
  const PairMap &Index = Self.Tree.Index;
  if (auto *Known = Index.find<Edge>(addressOf(&Caller), addressOf(&Probe)))
    return Known;
  if (!Self.Tree.Overflow || hasRoomBelow(Self, Caller))
    return nullptr;
  return Index.find<Edge>(addressOf(Self.Tree.Overflow), addressOf(&Probe));
}

Edge *addEdge(TreeThread &Self, Node &Caller, const Site &Probe) {
  Node *From = hasRoomBelow(Self, Caller) ? &Caller : overflowRoot(Self);
  if (Edge *Known = findEdge(Self, Caller, Probe))
    return Known;
  auto *Made = static_cast<Edge *>(Self.allocateMemory(sizeof(Edge)));
  if (!From || !Made)
    return nullptr;
  static_cast<PairKey &>(*Made) = {addressOf(From), addressOf(&Probe)};
  Made->Callee = StepWalker(Self, Probe, *Made).walk(*From);
  if (!Made->Callee || !Self.addToIndex(*Made))
    return nullptr;
  Made->NextOfCaller = From->Edges;
  From->Edges = Made;
  return Made;
}

Node &adopt(TreeThread &Self, Node &Foreign) {
  if (Node *Known = findAdopted(Self, Foreign))
    return *Known;

  if (Foreign.Home->Generation == Self.Generation &&
      !Self.Shared->NodesMigrate) {
    ProcessLock Lock(Self.process());
    Self.Shared->NodesMigrate = true;
    updateGates(Self.process());
  }

  // This goes outermost first without recursing, as the stack may be small.
  Node *Own = &Self.Tree.Root;
  for (uint32_t Depth = 1; Own && Depth <= Foreign.Depth; ++Depth) {
    Node *Step = &Foreign;
    while (Step->Depth > Depth)
      Step = Step->Parent;
    ProcessLock Lock(Self.process());
    bool Recurses = false;
    Own = Step->Subject && hasRoomBelow(Self, *Own) &&
                  recordFunction(Self.process(), *Step->Subject)
              ? childOf(Self, *Own, *Step->Subject, Recurses)
              : nullptr;
  }
  if (!Own)
    return overflowRoot(Self) ? *Self.Tree.Overflow : Self.Tree.Root;
  if (auto *Made =
          static_cast<Adoption *>(Self.allocateMemory(sizeof(Adoption)))) {
    *Made = {{addressOf(&Foreign), 0}, Own};
    Self.addToIndex(*Made);
  }
  return *Own;
}

} // namespace ppprofiler::rt
