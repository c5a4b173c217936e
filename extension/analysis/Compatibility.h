// Every difference between the supported LLVM versions, but for where the
// plugin's header is.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_COMPATIBILITY_H
#define PPPROFILER_EXTENSION_ANALYSIS_COMPATIBILITY_H

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/InstructionCost.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace ppprofiler {

inline llvm::SCEVExpander makeExpander(llvm::ScalarEvolution &Evolution,
                                       [[maybe_unused]] const llvm::Module &M) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::SCEVExpander(Evolution, "ppp", /*PreserveLCSSA=*/false);
#else
  return llvm::SCEVExpander(Evolution, M.getDataLayout(), "ppp",
                            /*PreserveLCSSA=*/false);
#endif
}

inline int64_t valueOf(llvm::InstructionCost Valid) {
#if LLVM_VERSION_MAJOR >= 22
  return Valid.getValue();
#else
  return Valid.getValue().value_or(0);
#endif
}

} // namespace ppprofiler

#endif
