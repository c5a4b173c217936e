// Brings the program's calls about signals to a runtime that a library has
// loaded, as link/Interposers.cpp does for one in the program.

#ifndef PPPROFILER_ENTRY_SIGNALHOOKS_H
#define PPPROFILER_ENTRY_SIGNALHOOKS_H

namespace ppprofiler::rt {

#ifdef _WIN32
inline bool hookSignalCalls() { return false; }
#else
/// As the runtime starts, before hookCalls. Returns whether it added a hook.
bool hookSignalCalls();
#endif

} // namespace ppprofiler::rt

#endif
