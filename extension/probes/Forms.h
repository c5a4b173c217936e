// Chooses each probe's form. An inline probe is faster, and a call to a stub
// several times smaller.

#ifndef PPPROFILER_EXTENSION_PROBES_FORMS_H
#define PPPROFILER_EXTENSION_PROBES_FORMS_H

#include "plan/CodePlan.h"

namespace ppprofiler {

/// It looks at the function once, before any probe is placed.
class Forms {
public:
  Forms(llvm::Function &F, const CodePlan &Plan);

  bool isEntryInline() const { return !PrefersSize; }
  bool isInline(const llvm::Instruction &Before) const {
    return !PrefersSize && !Rare.contains(&Before);
  }
  bool hasHint(const llvm::Instruction &Call) const {
    return !Unhinted.contains(&Call);
  }
  bool isInLoop(const llvm::Instruction &Call) const {
    return Looping.contains(&Call);
  }

private:
  bool PrefersSize = false;
  llvm::SmallPtrSet<const llvm::Instruction *, 16> Rare;
  llvm::SmallPtrSet<const llvm::Instruction *, 16> Unhinted;
  llvm::SmallPtrSet<const llvm::Instruction *, 16> Looping;
};

} // namespace ppprofiler

#endif
