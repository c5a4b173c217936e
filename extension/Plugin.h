// The entry point that clang and opt call, statically or as a loaded plugin.

#ifndef PPPROFILER_EXTENSION_PLUGIN_H
#define PPPROFILER_EXTENSION_PLUGIN_H

#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

llvm::PassPluginLibraryInfo getPPProfilerPluginInfo();

#endif
