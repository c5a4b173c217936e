// Where the nodes of one process's records went in its threads' trees.

#ifndef PPPROFILER_TOOLS_FORMAT_NODEPLACES_H
#define PPPROFILER_TOOLS_FORMAT_NODEPLACES_H

#include "format/SiteCatalog.h"
#include "format/Trace.h"
#include "model/Profile.h"

namespace ppprofiler {

/// One process as it is being read: its records, and what they go into.
struct ProcessInput {
  const Recording &File;
  const ProcessRecords &Records;
  const FunctionLabels &Labels;
  SiteCatalog &Sites;
  Process &Owner;
  /// Those of Records, in their order.
  llvm::MutableArrayRef<Thread> Threads;
};

struct NodePlace {
  /// An index into the process's own threads.
  uint32_t Thread;
  NodeId Node;
};

struct NodePlaces {
  llvm::MutableArrayRef<Thread> Threads;
  IdMap<NodePlace> ById;
  IdMap<uint32_t> ThreadById = {};

  /// The place of a handover or an outside node is its thread's root, which has
  /// no label.
  const NodePlace *findOrRoot(format::Id Node) const { return ById.find(Node); }
  /// Null for a node that is no call.
  const NodePlace *find(format::Id Node) const {
    const NodePlace *Where = findOrRoot(Node);
    return Where && Where->Node != RootNode ? Where : nullptr;
  }
  CallTree &treeOf(NodePlace Where) const {
    assert(Where.Thread < Threads.size() &&
           Where.Node < Threads[Where.Thread].Tree.size() &&
           "the place is of other trees");
    return Threads[Where.Thread].Tree;
  }
  CallNode &at(NodePlace Where) const {
    return treeOf(Where).Nodes[Where.Node];
  }
  uint64_t &figure(Metric Which, NodePlace Where) const {
    return treeOf(Where).edit(Which, Where.Node);
  }
};

} // namespace ppprofiler

#endif
