// One thread's call paths: a node for each function on each path. Which code
// counts for a node, and where, is the business of Blocks.h.

#ifndef PPPROFILER_RECORDERS_TREE_CALLTREE_H
#define PPPROFILER_RECORDERS_TREE_CALLTREE_H

#include "core/Catalog.h"

namespace ppprofiler::rt {

struct TreeThread;

/// Its key is its parent and function, or for a recursive node, what it shares
/// with the other ways into it.
struct Node : PairKey {
  /// Null for the root. The overflow root has a parent, but no function.
  Node *Parent;
  Function *Subject;
  format::NodeRecord *Record;
  /// Null until it allocates, with the heap followed.
  format::HeapRecord *Heap;
  /// The outermost node that recursion on this path has returned to.
  Node *CycleStart;
  /// Of the set of functions on the path.
  uint64_t PathHash;
  uint64_t EnteredNs;
  uint64_t OverheadAtEntryNs;
  uint64_t FinishedNs;
  uint32_t Depth;
  uint32_t TimedCalls : 29;
  /// Its calls are counted but not timed. This never changes back.
  uint32_t IsHot : 1;
  uint32_t IsRecursive : 1;
  uint32_t IsOverflow : 1;

  format::Id id() const { return Record ? Record->Self : 0; }
};

struct CallTree {
  Node Root;
  Node *Overflow;
  Node *Cut;
  /// The innermost timed node as of the last event; null outside all functions.
  Node *Owner;
  PairMap Index;
  uint64_t TimedCalls;
  uint32_t NodesInCycles;
};

bool isUnderSizeCap(const TreeThread &Self);

/// Whether a new path below Caller may have a node of its own.
bool hasRoomBelow(const TreeThread &Self, const Node &Caller);

// These must be called while Uninterrupted. Null means that not even a
// count can be kept.

/// Stands for the callers that were lost to the size cap.
Node *overflowRoot(TreeThread &Self);

/// Stands for those of a stack that could not be unwound.
Node *cutRoot(TreeThread &Self);
/// Above the calls of the function at Address that Origin has handed over.
/// Those two are its key.
Node *handoverRoot(TreeThread &Self, Node &Origin, uintptr_t Address);

struct Child {
  Node *Reached;
  /// Its function is on the stack already, or may be.
  bool Recurses;
};

/// Past the size cap, a new path gets its function's node below the overflow
/// root.
Child childOf(TreeThread &Self, Node &Parent, Function &Subject);

} // namespace ppprofiler::rt

#endif
