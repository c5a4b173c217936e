// Turns one function's plan into probes.

#ifndef PPPROFILER_EXTENSION_PROBES_EMITPROBES_H
#define PPPROFILER_EXTENSION_PROBES_EMITPROBES_H

#include "plan/LayoutWriter.h"
#include "probes/Stubs.h"

namespace ppprofiler {

void emitPathProbes(llvm::Function &F, const CodePlan &Plan,
                    LayoutWriter &Layouts, Stubs &Shared);
/// For a plan that IsFlat.
void emitFlatProbes(llvm::Function &F, const CodePlan &Plan,
                    LayoutWriter &Layouts, Stubs &Shared);

} // namespace ppprofiler

#endif
