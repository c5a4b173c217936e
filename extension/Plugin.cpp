#include "Plugin.h"

#include "passes/Passes.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace ppprofiler;

static bool parseModulePass(StringRef Name, ModulePassManager &Passes,
                            ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "ppprofiler")
    Passes.addPass(InstrumentPass(InstrumentPass::Use::Alone));
  else if (Name == "ppprofiler-start")
    Passes.addPass(InstrumentPass(InstrumentPass::Use::InPipeline));
  else if (Name == "ppprofiler-lower")
    Passes.addPass(LowerPass());
  else
    return false;
  return true;
}

static bool parseFunctionPass(StringRef Name, FunctionPassManager &Passes,
                              ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "ppprofiler-simplify")
    Passes.addPass(SimplifyPass());
  else if (Name == "ppprofiler-mark-loops")
    Passes.addPass(MarkLoopsPass());
  else
    return false;
  return true;
}

static void registerCallbacks(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(parseModulePass);
  Builder.registerPipelineParsingCallback(parseFunctionPass);
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(InstrumentPass(InstrumentPass::Use::InPipeline));
      });
  Builder.registerPeepholeEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) {
        Passes.addPass(SimplifyPass());
      });
  Builder.registerCGSCCOptimizerLateEPCallback(
      [](CGSCCPassManager &Passes, OptimizationLevel Level) {
        if (Level != OptimizationLevel::O0)
          Passes.addPass(LateHooksPass());
      });
  Builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) {
        Passes.addPass(MarkLoopsPass());
      });
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, auto...) { Passes.addPass(LowerPass()); });
}

PassPluginLibraryInfo getPPProfilerPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "PPProfiler", LLVM_VERSION_STRING,
          registerCallbacks};
}
