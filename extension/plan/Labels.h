// Divides a function's code into places, so that a sample's address tells which
// inlined function and which line it has found.
//
// A label is no instruction, but the code generator moves no memory access
// across one, and each takes eight bytes. So optimised code gets one where a
// block begins or the inlined function changes, and for a new line only after a
// few instructions.

#ifndef PPPROFILER_EXTENSION_PLAN_LABELS_H
#define PPPROFILER_EXTENSION_PLAN_LABELS_H

#include "plan/Frames.h"

namespace ppprofiler {

/// Code has all of F's blocks that can run, each in order. The plan must have
/// all its scopes and sites.
void planLabels(llvm::Function &F, llvm::ArrayRef<ScopedInstruction> Code,
                FrameTable &Frames, CodePlan &Plan);

} // namespace ppprofiler

#endif
