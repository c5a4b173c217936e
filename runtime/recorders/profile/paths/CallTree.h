// One thread's call paths: a node for each function on each path. Which code
// counts for a node, and where, is the business of Blocks.h.

#ifndef PPPROFILER_RECORDERS_PROFILE_PATHS_CALLTREE_H
#define PPPROFILER_RECORDERS_PROFILE_PATHS_CALLTREE_H

#include "core/Catalog.h"

namespace ppprofiler::rt {

struct PathThread;

struct Node;

struct ChildKey {
  /// Null for the root.
  Node *Parent;
  /// Null for the root, and for the nodes directly below it that stand for no
  /// function.
  Function *Subject;
};

struct Node : ChildKey {
  format::NodeRecord *Record;
  /// The outermost node that recursion on this path has returned to.
  Node *CycleStart;
  /// Of the set of functions on the path.
  uint64_t PathHash;
  uint64_t EnteredNs;
  uint64_t ExcludedAtEntryNs;
  uint64_t FinishedNs;
  uint32_t Depth;
  uint32_t TimedCalls : 28;
  /// Its calls are counted but not timed. This never changes back.
  uint32_t IsHot : 1;
  uint32_t IsRecursive : 1;
  uint32_t IsOverflow : 1;
  /// Totals would be exact without it: it only tells recursive callers apart.
  uint32_t IsKeptApart : 1;

  format::Id id() const { return Record ? Record->Self : 0; }
};

/// A recursive call that has no node of its own.
struct Fold : ChildKey {
  Node *Reached;
};

/// A function, inside one recursion, with one set of functions on the stack.
struct CycleKey {
  Node *CycleStart;
  uint64_t PathHash;
  Function *Subject;
};

struct FirstInCycle : CycleKey {
  Node *Reached;
};

struct CallTree {
  Node Root;
  Node *Overflow;
  Node *Cut;
  Map<ChildKey, Node> Children;
  Map<ChildKey, Fold> Folds;
  Map<CycleKey, FirstInCycle> Cycles;
  uint32_t NodesInCycles;
  uint32_t NodesKeptApart;
  /// A recursive call has gone to a node that is not among its own callers.
  bool SharesNodes;

  /// Whether the thread can be below Above, on Inner's path, without having
  /// entered it. Then Above's calls cannot be timed.
  bool mayBeBypassed(const Node &Above, const Node &Inner) const {
    return SharesNodes && Inner.CycleStart &&
           Above.Depth > Inner.CycleStart->Depth && !Above.Subject->isRegion();
  }
};

bool isUnderSizeCap(const PathThread &Self);

/// Whether a new path below Caller may have a node of its own.
bool hasRoomBelow(const PathThread &Self, const Node &Caller);

// These must be called while Uninterrupted. Null means that not even a
// count can be kept.

/// Stands for the callers that were lost to the size cap.
Node *overflowRoot(PathThread &Self);

/// Stands for those of a stack that could not be unwound.
Node *cutRoot(PathThread &Self);
/// One more node below the root that stands for no function. Flag says what it
/// does stand for.
Node *addRoot(PathThread &Self, format::NodeFlag Flag);

struct Child {
  Node *Reached;
  /// Its function is on the stack already, or may be.
  bool Recurses;
};

/// Past the size cap, a new path gets its function's node below the overflow
/// root.
Child childOf(PathThread &Self, Node &Parent, Function &Subject);

} // namespace ppprofiler::rt

#endif
