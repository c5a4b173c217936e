// What the hooks of glibc's functions share. CallHooks.cpp defines it.

#ifndef PPPROFILER_ENTRY_BRACKETS_H
#define PPPROFILER_ENTRY_BRACKETS_H

#include "core/Thread.h"

namespace ppprofiler::rt {

/// False for good once a task may run that has no thread-local variables of its
/// own. The hooks then only jump.
extern bool MayUseThreadLocals __attribute__((visibility("hidden")));

/// The thread that has called a hook; null if its calls are not recorded now.
Thread *hookedThread();

/// A call of which the recorder has been told.
struct Bracket {
  Thread *Self;
  /// Zero if the recorder wants no end.
  uint64_t Begun;
  CallKind Kind;
};

/// Self may be null.
Bracket beginBracket(Thread *Self, CallKind Kind, uintptr_t Callee);
void endBracket(const Bracket &Call, uintptr_t Callee);

} // namespace ppprofiler::rt

#endif
