// The details of a layout record, decoded: a machine function's call sites,
// loops and flow. runtime/layout/Details.h states the encoding. Indices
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
    /// In format::WorkScale.
    int64_t Work;
    /// The innermost loop that the work is in, plus one; 0 for none.
    uint32_t LoopPlusOne = 0;
  };
  struct Entry {
    uint32_t Scope;
    format::Source Count;
    /// Of the inlined call. The line is 0 if there is none.
    llvm::StringRef File = {};
    uint32_t LinePlusOne = 0;
  };
  struct Sum {
    format::Source Left;
    format::Source Right;
    bool Subtracts;
  };
  /// A place in a function, as LLVM's sample profiles name it.
  struct Location {
    /// From the function's first line; 0 for code that has no line.
    uint32_t OffsetPlusOne;
    uint32_t Discriminator;
  };
  struct Frame {
    static constexpr uint32_t None = UINT32_MAX;

    /// An earlier frame, or None.
    uint32_t Caller;
    uint32_t Scope;
    Location Call;
    /// Empty where it is that of the scope's function.
    llvm::StringRef Symbol;
    llvm::StringRef File;
    uint32_t FirstLine;
  };
  struct Piece {
    format::Source Count;
    /// One of Frames.
    uint32_t Frame;
    Location At;
    /// The vectoriser and the unroller have made one run stand for so many.
    uint32_t Copies;
    uint32_t Size;
    uint32_t SitePlusOne;
    uint32_t LoopPlusOne;
  };

  struct Line {
    uint32_t Scope;
    llvm::StringRef File;
    uint32_t Number;
  };

  std::vector<Call> Calls;
  std::vector<Loop> Loops;
  /// From format 3 on, these are the sums of the pieces.
  std::vector<Weight> Weights;
  std::vector<llvm::StringRef> Aliases;
  std::vector<Entry> Entries;
  std::vector<Line> Lines;
  /// These four are empty in format 2.
  std::vector<uint32_t> ScopesAround;
  std::vector<Sum> Sums;
  std::vector<Frame> Frames;
  std::vector<Piece> Pieces;

  /// None for the outermost.
  std::optional<uint32_t> scopeAround(uint32_t Scope) const {
    return Scope < ScopesAround.size() && ScopesAround[Scope] < Scope
               ? std::optional(ScopesAround[Scope])
               : std::nullopt;
  }
  /// Whether its code belongs to its caller's row and line.
  bool isFolded(const Frame &Any) const {
    return Any.Caller != Frame::None && Frames[Any.Caller].Scope == Any.Scope;
  }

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

/// None if the details end inside a list, or their flow is damaged.
std::optional<CodeDetails> decodeDetails(const format::LayoutRecord &Layout,
                                         const IdMap<llvm::StringRef> &Texts);

} // namespace ppprofiler

#endif
