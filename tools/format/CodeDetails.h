// The details of a layout record, decoded: a machine function's call sites,
// loops and weights. runtime/layout/Details.h states the encoding. Indices
// are as the file has them, so their users check them.

#ifndef PPPROFILER_TOOLS_FORMAT_CODEDETAILS_H
#define PPPROFILER_TOOLS_FORMAT_CODEDETAILS_H

#include "format/Records.h"
#include "layout/Details.h"

namespace ppprofiler {

/// Refers to the texts in the file.
struct CodeDetails {
  struct Call {
    uint32_t Slot;
    uint32_t Slots;
    uint32_t Scope;
    uint32_t Flags;
    llvm::StringRef Callee;
    llvm::StringRef File;
    uint32_t Line;
    format::Source Calls;
    format::Source Bytes;
    uint64_t BytesPerCall;
    uint64_t WorkPerCall;
    uint64_t WorkPerByte;
    uint64_t CalleeUnit;
  };
  struct Loop {
    uint32_t Scope;
    llvm::StringRef File;
    uint32_t Line;
    format::Source Iterations;
  };
  struct Weight {
    format::Source Count;
    uint32_t Scope;
    int64_t Work;
  };

  struct Entry {
    uint32_t Scope;
    format::Source Count;
  };

  struct Line {
    uint32_t Scope;
    llvm::StringRef File;
    uint32_t Number;
  };

  std::vector<Call> Calls;
  std::vector<Loop> Loops;
  std::vector<Weight> Weights;
  std::vector<llvm::StringRef> Aliases;
  std::vector<Entry> Entries;
  std::vector<Line> Lines;

  /// Null for a place that is no call.
  const Call *callAt(uint32_t Place) const {
    return Place && Place <= Calls.size() ? &Calls[Place - 1] : nullptr;
  }
  /// Null for a place that is none of Lines.
  const Line *lineAt(uint32_t Place) const {
    return Place > Calls.size() && Place - Calls.size() <= Lines.size()
               ? &Lines[Place - Calls.size() - 1]
               : nullptr;
  }
};

/// None if the details end inside a list.
std::optional<CodeDetails> decodeDetails(const format::LayoutRecord &Layout,
                                         const IdMap<llvm::StringRef> &Texts);

} // namespace ppprofiler

#endif
