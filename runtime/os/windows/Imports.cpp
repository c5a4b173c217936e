// No call is redirected on Windows, so the heap is not followed. The profile
// says so if that was asked for.

#include "os/Imports.h"

namespace ppprofiler::rt::os {

bool addHooks(HookChooser, bool) { return false; }
bool redirectProgramsCalls(const char *, Hook) { return false; }
bool hasSanitizersAllocator() { return false; }
bool redirectImports() { return true; }
bool isOnlyThread() { return false; }

} // namespace ppprofiler::rt::os
