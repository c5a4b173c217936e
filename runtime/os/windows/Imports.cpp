// No call is redirected on Windows, so the heap is not followed. The profile
// says so if that was asked for.

#include "os/Imports.h"

namespace ppprofiler::rt::os {

const char *IsSingleThreaded;

bool addHooks(HookChooser, bool, SymbolList) { return false; }
bool hookProgramsAllocator(HookChooser, SymbolList,
                           int (*)(const abi::OwnAllocator *), bool) {
  return false;
}
bool canHookLate() { return false; }
bool hookLate(HookChooser, SymbolList) { return false; }
bool hasSanitizersAllocator() { return false; }
bool redirectImports() { return true; }
LoadedLibrary libraryThatDefines(const char *) { return {}; }
uintptr_t nextOpenStream(uintptr_t) { return 0; }

} // namespace ppprofiler::rt::os
