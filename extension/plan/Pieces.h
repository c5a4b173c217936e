// Says what each count stands for: how many instructions, of which lines of
// which inlined functions. The reader has work, the runs of lines and LLVM's
// sample profile from that.

#ifndef PPPROFILER_EXTENSION_PLAN_PIECES_H
#define PPPROFILER_EXTENSION_PLAN_PIECES_H

#include "plan/Frames.h"

namespace ppprofiler {

/// Instructions of one block that run to their end once they have begun.
struct Segment {
  llvm::Instruction *First = nullptr;
  llvm::Instruction *Last = nullptr;
  abi::Source Count = abi::NoSource;
  /// As in a PlannedPiece.
  unsigned Loop = NoIndex;
};

class PieceTable {
public:
  /// Call it before any edge is split, which replaces landing pads.
  PieceTable(llvm::ArrayRef<ScopedInstruction> Code,
             const llvm::TargetTransformInfo &Costs, FrameTable &Frames,
             CodePlan &Plan);

  /// Whether any instruction of it is worth a count.
  bool hasPieces(const Segment &Any) const;

  /// Fills Plan.Pieces and Plan.Entries. The plan's points must have their
  /// counts.
  void finish(llvm::ArrayRef<Segment> Segments);

private:
  void add(const PlannedPiece &More);
  void addEntries(const PlannedEvent &Event, abi::Source Count);

  FrameTable &Frames;
  CodePlan &Plan;
  /// These have no counts yet.
  llvm::DenseMap<const llvm::Instruction *, PlannedPiece> OfInstruction;
  /// By count, frame, line and discriminator.
  llvm::DenseMap<std::tuple<abi::Source, unsigned, unsigned, unsigned>,
                 unsigned>
      Indices;
};

} // namespace ppprofiler

#endif
