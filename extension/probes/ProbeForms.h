// Chooses each probe's form. An inline probe is a little faster, and a call to
// the stub several times smaller.

#ifndef PPPROFILER_EXTENSION_PROBES_PROBEFORMS_H
#define PPPROFILER_EXTENSION_PROBES_PROBEFORMS_H

#include "ProbePlan.h"
#include "X86Probes.h"

namespace ppprofiler {

/// It looks at the function once, before any probe is placed.
class ProbeForms {
public:
  ProbeForms(llvm::Function &F, const ProbePlan &Plan, bool HasOwnRow);

  /// The function's one probe leaves the current row alone.
  bool isLeaf() const { return IsLeaf; }

  /// For a probe, exit or resume of Level at Point, which is a hook or one of
  /// the plan's points.
  X86Probes::Form at(const llvm::Instruction &Point, const Scope *Level) const;

private:
  bool IsLeaf = false;
  bool PrefersSize = false;
  llvm::SmallPtrSet<const llvm::Instruction *, 16> RarePoints;
  /// Their calls are long enough to hide a probe.
  llvm::SmallPtrSet<const Scope *, 8> LongLevels;
};

} // namespace ppprofiler

#endif
