// The -mllvm options, and what they mean for a target.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_OPTIONS_H
#define PPPROFILER_EXTENSION_ANALYSIS_OPTIONS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/TargetParser/Triple.h"

namespace llvm {
class Module;
} // namespace llvm

namespace ppprofiler {

enum class Level { Off, Light, Optimized, Source };

Level level();

/// The path of the special-case list; empty if there is none.
llvm::StringRef ignoreListPath();

/// The triple by which cmake/Targets.cmake knows the runtime that serves
/// Target; empty if there is none.
llvm::StringRef runtimeFor(const llvm::Triple &Target);

/// Whether a runtime serves Target, so that hooks become inline probes.
inline bool hasRuntime(const llvm::Triple &Target) {
  return !runtimeFor(Target).empty();
}

bool isForWindows(const llvm::Module &M);

/// Whether the linker is to optimise M once more.
bool isForLinkTimeOptimization(const llvm::Module &M);

/// Whether Go is building this code. Its own linker makes a weak reference a
/// strong one, and the program then fails to start.
bool mayBeLinkedByGo();

/// Whether the default pipelines instrument code for Target. Unless a level is
/// named, they do only if its runtime was built with this toolchain.
bool instrumentsByDefault(const llvm::Triple &Target);

} // namespace ppprofiler

#endif
