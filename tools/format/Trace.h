// The events of a trace, as calls that nest and times that never go back.

#ifndef PPPROFILER_TOOLS_FORMAT_TRACE_H
#define PPPROFILER_TOOLS_FORMAT_TRACE_H

#include "format/Recording.h"
#include "model/CallTree.h"

namespace ppprofiler {

/// Times are nanoseconds on the process's recording clock.
struct TracedCall {
  Label Callee;
  /// Where the trace begins to show the call.
  uint64_t SeenNs;
  /// Before SeenNs if the entry is not in the trace.
  uint64_t EnteredNs;
  bool HasEntry;
};

class TraceVisitor {
public:
  virtual ~TraceVisitor() = default;
  virtual void enter(const TracedCall &Call) = 0;
  /// Every call is left. Without HasExit, it is the trace that ends.
  virtual void leave(const TracedCall &Call, uint64_t Ns, bool HasExit) = 0;
};

/// A process's functions as labels of a Profile.
struct FunctionLabels {
  IdMap<Label> ById;
  /// Stands for whatever the file does not name.
  Label Unknown = NoLabel;
};

/// Refers to its arguments, and has the threads of Records in their order.
class Trace {
public:
  Trace(const Recording &File, const ProcessRecords &Records,
        const FunctionLabels &Labels);

  size_t threads() const { return Blocks.size(); }
  /// When the process started, and the last moment that is known of it.
  uint64_t startNs() const { return Records.Process->StartNs; }
  uint64_t endNs() const { return EndNs; }
  /// From when on no thread's events are missing.
  uint64_t completeSinceNs() const { return CompleteSinceNs; }

  /// How much of a thread's time after SinceNs is lost to newer events.
  uint64_t overwrittenNs(size_t Thread, uint64_t SinceNs) const;

  void replay(size_t Thread, TraceVisitor &Visitor) const;

private:
  const Recording &File;
  const ProcessRecords &Records;
  const FunctionLabels &Labels;
  /// Each thread's, oldest first.
  std::vector<std::vector<const format::TraceBlockRecord *>> Blocks;
  uint64_t EndNs;
  uint64_t CompleteSinceNs;
};

} // namespace ppprofiler

#endif
