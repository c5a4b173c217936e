#include "CallTree.h"

#include "PathThread.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

/// Recursion keeps its callers apart until that has cost a thread this many
/// nodes, and its totals exact until it has that many inside cycles.
static constexpr uint32_t MaxNodesKeptApart = 500;
static constexpr uint32_t MaxNodesInCycles = 60000;
/// Deeper paths come from regions that never end.
static constexpr uint32_t MaxDepth = 16384;

static uint64_t usedBytes(const PathThread &Self) {
  const Recording &Now = Self.recording();
  return lessOrZero(Now.ThreadBytes + Now.File.ownSize(), Now.HistoryBytes);
}

bool isUnderSizeCap(const PathThread &Self) {
  return usedBytes(Self) < Self.process().Chosen.MaxSize;
}

// The last eighth of the cap is for edges between overflow nodes. The nodes
// themselves, one for a function, are outside the cap.
bool hasRoomBelow(const PathThread &Self, const Node &Caller) {
  uint64_t Cap = Self.process().Chosen.MaxSize;
  return !Caller.IsOverflow && Caller.Depth < MaxDepth &&
         !Self.recording().File.isNearlyFull() &&
         usedBytes(Self) < Cap - Cap / 8;
}

static bool record(PathThread &Self, Function &Subject) {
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

/// Sums of these tell sets of functions apart.
static uint64_t hashOf(const Function &Subject) {
  uint64_t Hash = addressOf(&Subject) * 0x9e3779b97f4a7c15;
  return (Hash ^ Hash >> 32) * 0xd6e8feb86659fd93;
}

static Node *makeNode(PathThread &Self, Node &Parent, Function *Subject,
                      uint32_t Flags) {
  PPPROFILER_ASSERT(Local.IsChanging && (Subject || !Parent.Parent));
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
    Made->PathHash += hashOf(*Subject);
  Made->IsKeptApart = Parent.IsKeptApart;
  Self.Tree.NodesKeptApart += Made->IsKeptApart;
  Self.Tree.NodesInCycles += Made->CycleStart != nullptr;
  return Subject ? Self.Tree.Children.insert(*Made, Self) : Made;
}

Node *addRoot(PathThread &Self, format::NodeFlag Flag) {
  return makeNode(Self, Self.Tree.Root, nullptr, Flag);
}

Node *overflowRoot(PathThread &Self) {
  if (!Self.Tree.Overflow) {
    Self.recording().noteLoss(format::LossPaths);
    Self.Tree.Overflow = addRoot(Self, format::NodeOverflow);
  }
  return Self.Tree.Overflow;
}

Node *cutRoot(PathThread &Self) {
  if (!Self.Tree.Cut)
    Self.Tree.Cut = addRoot(Self, format::NodeCut);
  return Self.Tree.Cut;
}

static Node *overflowNode(PathThread &Self, Function &Subject) {
  Node *Root = overflowRoot(Self);
  if (!Root)
    return nullptr;
  Node *Known = Self.Tree.Children.find({Root, &Subject});
  return Known ? Known : makeNode(Self, *Root, &Subject, 0);
}

/// A recursive node of Subject on the path to Innermost, since which no new
/// function has come onto the stack.
static Node *repetitionOf(Node &Innermost, const Function &Subject) {
  for (Node *Each = &Innermost; Each && Each->PathHash == Innermost.PathHash;
       Each = Each->Parent)
    if (Each->Subject == &Subject && Each->IsRecursive)
      return Each;
  return nullptr;
}

/// Recursion must reuse nodes, or the tree has no bound. A call goes back to
/// its own ancestor, so that whatever it calls stays below its real callers,
/// and only to one with the same set of functions on the stack, so that totals
/// are exact. A thread that has too many such paths gives up the first, and
/// then the second.
static Node *recursiveNode(PathThread &Self, Node &Parent, Node &Earlier) {
  CallTree &Tree = Self.Tree;
  Function &Subject = *Earlier.Subject;
  Node *Start = Parent.CycleStart;
  if (!Start || Earlier.Depth < Start->Depth)
    Start = &Earlier;
  CycleKey Key = {Start, Parent.PathHash, &Subject};
  const FirstInCycle *Alike = Tree.Cycles.find(Key);
  bool HasRoom = hasRoomBelow(Self, Parent);

  Node *Reused = repetitionOf(Parent, Subject);
  if (!Reused && Alike && Tree.NodesKeptApart >= MaxNodesKeptApart) {
    Reused = Alike->Reached;
    Tree.SharesNodes = true;
  }
  if (!Reused && Tree.NodesInCycles >= MaxNodesInCycles) {
    Self.recording().noteLoss(format::LossRecursion);
    Reused = &Earlier;
  }
  if (Reused && HasRoom)
    Tree.Folds.add({{&Parent, &Subject}, Reused}, Self);
  if (Reused || !HasRoom)
    return Reused ? Reused : overflowNode(Self, Subject);

  Node *Made = makeNode(Self, Parent, &Subject, format::NodeRecursive);
  if (!Made)
    return nullptr;
  Made->CycleStart = Start;
  Tree.NodesKeptApart += Alike && !Made->IsKeptApart;
  Made->IsKeptApart = Alike != nullptr;
  if (!Alike)
    Tree.Cycles.add({Key, Made}, Self);
  return Made;
}

Child childOf(PathThread &Self, Node &Parent, Function &Subject) {
  if (Node *Known = Self.Tree.Children.find({&Parent, &Subject}))
    return {Known, Known->IsOverflow || Known->IsRecursive};
  if (const Fold *Known = Self.Tree.Folds.find({&Parent, &Subject}))
    return {Known->Reached, true};
  if (Parent.IsOverflow)
    return {overflowNode(Self, Subject), true};
  // Regions of one name nest, as they are no recursion.
  if (Node *Earliest = Subject.isRegion() ? nullptr : earliest(Parent, Subject))
    return {recursiveNode(Self, Parent, *Earliest), true};
  if (!hasRoomBelow(Self, Parent))
    return {overflowNode(Self, Subject), true};
  return {makeNode(Self, Parent, &Subject, 0), false};
}

} // namespace ppprofiler::rt
