// No call is redirected on Windows, so the heap is not followed. The profile
// says so if that was asked for.

#include "os/Imports.h"

namespace ppprofiler::rt::os {

bool findOriginals(Redirections) { return false; }
bool isOnlyThread() { return false; }
bool hasSanitizersAllocator() { return false; }
bool redirectImports(Redirections) { return false; }
bool redirectProgramsCalls(Redirections) { return false; }

} // namespace ppprofiler::rt::os
