#include "Plugin.h"

llvm::PassPluginLibraryInfo getPPProfilerPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "PPProfiler", LLVM_VERSION_STRING,
          [](llvm::PassBuilder &) {}};
}
