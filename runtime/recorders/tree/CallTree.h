// One thread's call paths.

#ifndef PPPROFILER_RECORDERS_TREE_CALLTREE_H
#define PPPROFILER_RECORDERS_TREE_CALLTREE_H

#include "ProbeTable.h"
#include "core/Catalog.h"

namespace ppprofiler::rt {

struct Edge;
struct TreeThread;

/// Its key is its parent and function, or for a recursive node, what it shares
/// with the other ways into it.
struct Node : PairKey {
  TreeThread *Home;
  abi::Token Position;
  /// Null for the root. The overflow root has a parent, but no function.
  Node *Parent;
  Function *Subject;
  format::NodeRecord *Record;
  Edge *Edges;
  /// The outermost node that recursion on this path has returned to.
  Node *CycleStart;
  /// Of the set of functions on the path.
  uint64_t PathHash;
  uint64_t EnteredNs;
  uint64_t FinishedNs;
  uint32_t Depth;
  uint32_t TimedCalls : 29;
  /// Its calls are counted but not timed. This never changes back.
  uint32_t IsHot : 1;
  uint32_t IsRecursive : 1;
  uint32_t IsOverflow : 1;
};

/// Its key is its caller and site.
struct Edge : PairKey {
  /// The innermost node that the site leaves open; the caller if there is none.
  Node *Callee;
  Edge *NextOfCaller;
  uint64_t *Calls;
  /// The site enters a function that is already on the stack.
  bool Recurses;

  Node &caller() const { return *pointerAt<Node>(First); }
  const Site &site() const { return *pointerAt<Site>(Second); }
};

struct CallTree {
  Node Root;
  Node *Overflow;
  /// The innermost timed node as of the last event; null outside all functions.
  Node *Owner;
  PairMap Index;
  ProbeTable Hot;
  uint64_t TimedCalls;
  uint32_t NodesInCycles;
};

bool isUnderSizeCap(const TreeThread &Self);

/// Null if addEdge is needed. Past the size cap, it may be an edge from the
/// overflow root.
Edge *findEdge(TreeThread &Self, Node &Caller, const Site &Probe);

/// Null if adopt is needed.
Node *findAdopted(TreeThread &Self, Node &Foreign);

// These two must be called while Uninterrupted.

/// Null if not even the count can be kept.
Edge *addEdge(TreeThread &Self, Node &Caller, const Site &Probe);

/// The same path in this thread's tree, for a node that a fiber brought from
/// another thread, or a forked child from its parent.
Node &adopt(TreeThread &Self, Node &Foreign);

} // namespace ppprofiler::rt

#endif
