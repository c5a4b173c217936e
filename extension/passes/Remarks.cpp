#include "passes/Remarks.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/Config/abi-breaking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/raw_ostream.h"

#define DEBUG_TYPE "ppprofiler"

using namespace llvm;

namespace ppprofiler {

static bool wantsRemarks(const LLVMContext &Context) {
  return Context.getLLVMRemarkStreamer() ||
         Context.getDiagHandlerPtr()->isAnyRemarkEnabled(DEBUG_TYPE);
}

void remarkOwnRow(const Function &F) {
  if (wantsRemarks(F.getContext()))
    F.getContext().diagnose(OptimizationRemark(DEBUG_TYPE, "Row", &F)
                            << "'" << demangle(F.getName()) << "' has a row");
}

void remarkInlinedRow(const Instruction &Entry, SourceFunction Inlined) {
  if (wantsRemarks(Entry.getContext()))
    Entry.getContext().diagnose(
        OptimizationRemark(DEBUG_TYPE, "InlinedRow", Entry.getFunction())
        << "'" << demangle(Inlined.symbol())
        << "' has a row where it is inlined into '"
        << demangle(Entry.getFunction()->getName()) << "'");
}

void remarkNoRow(const Function &F, StringRef Reason) {
  if (wantsRemarks(F.getContext()))
    F.getContext().diagnose(
        OptimizationRemarkMissed(DEBUG_TYPE, "NoRow", F.getSubprogram(),
                                 &F.getEntryBlock())
        << "'" << demangle(F.getName()) << "' has no row" << Reason);
}

#if LLVM_FORCE_ENABLE_STATS || LLVM_ENABLE_ABI_BREAKING_CHECKS
ALWAYS_ENABLED_STATISTIC(NumInstrumented, "Number of instrumented functions.");

void reportInstrumentedCount(unsigned Count) { NumInstrumented += Count; }
#else
// A release build of LLVM prints no statistics, not even registered ones.
void reportInstrumentedCount(unsigned Count) {
  const cl::Option *Stats = cl::getRegisteredOptions().lookup("stats");
  if (Count > 0 && Stats && Stats->getNumOccurrences() > 0)
    errs() << Count << " " DEBUG_TYPE " - Number of instrumented functions.\n";
}
#endif

} // namespace ppprofiler
