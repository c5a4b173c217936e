// Turns one function's plan into probes that keep exact call paths.

#ifndef PPPROFILER_EXTENSION_PROBES_EMITPROBES_H
#define PPPROFILER_EXTENSION_PROBES_EMITPROBES_H

#include "plan/LayoutWriter.h"
#include "probes/Stubs.h"

namespace ppprofiler {

void emitProbes(llvm::Function &F, const CodePlan &Plan, LayoutWriter &Layouts,
                Stubs &Shared);

} // namespace ppprofiler

#endif
