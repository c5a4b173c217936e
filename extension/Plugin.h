// The entry point that clang and opt call, statically or as a loaded plugin.

#ifndef PPPROFILER_EXTENSION_PLUGIN_H
#define PPPROFILER_EXTENSION_PLUGIN_H

#include "Compatibility.h"

llvm::PassPluginLibraryInfo getPPProfilerPluginInfo();

#endif
