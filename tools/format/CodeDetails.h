// The details of a layout record, decoded: a machine function's call sites,
// loops and weights. extension/abi/CodeLayout.h states the encoding. Indices
// are as the file has them, so their users check them.

#ifndef PPPROFILER_TOOLS_FORMAT_CODEDETAILS_H
#define PPPROFILER_TOOLS_FORMAT_CODEDETAILS_H

#include "abi/CodeLayout.h"
#include "format/Records.h"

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
    abi2::Source Calls;
    abi2::Source Bytes;
    uint64_t BytesPerCall;
    uint64_t WorkPerCall;
    uint64_t WorkPerByte;
    uint64_t CalleeUnit;
  };
  struct Loop {
    uint32_t Scope;
    llvm::StringRef File;
    uint32_t Line;
    abi2::Source Iterations;
  };
  struct Weight {
    abi2::Source Count;
    uint32_t Scope;
    int64_t Work;
  };

  struct Entry {
    uint32_t Scope;
    abi2::Source Count;
  };

  std::vector<Call> Calls;
  std::vector<Loop> Loops;
  std::vector<Weight> Weights;
  std::vector<llvm::StringRef> Aliases;
  std::vector<Entry> Entries;
};

/// None if the details end inside a list.
std::optional<CodeDetails> decodeDetails(const format::LayoutRecord &Layout,
                                         const IdMap<llvm::StringRef> &Texts);

} // namespace ppprofiler

#endif
