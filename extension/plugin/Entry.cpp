// What makes the extension loadable by -fpass-plugin and --load-pass-plugin.

#include "Plugin.h"

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return getPPProfilerPluginInfo();
}
