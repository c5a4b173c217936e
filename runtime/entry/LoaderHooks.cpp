// dlopen takes its search path from its caller, and dlsym its RTLD_NEXT. So
// both hooks end in a jump, and nothing can be done right after dlopen.

#include "LoaderHooks.h"

#include "HeapHooks.h"
#include "Instance.h"
#include "os/Imports.h"

namespace ppprofiler::rt {

using Word = uintptr_t;

/// The thread has called dlopen, and no dlsym since.
static __thread bool HasOpened __attribute__((tls_model("initial-exec")));

static Word opens(Word A, Word B, Word C, const os::Binding &Called) {
  HasOpened = true;
  return Called.passOn(A, B, C);
}

// Going through the modules takes a lock that dlopen takes and dlsym does not.
static Word looksUp(Word A, Word B, Word C, const os::Binding &Called) {
  if (HasOpened) {
    HasOpened = false;
    followNewModules(TheProcess);
  }
  return Called.passOn(A, B, C);
}

static os::Hook hookFor(const char *Symbol) {
  using Reach = os::Hook::Reach;
  if (Symbol[0] != 'd' || Symbol[1] != 'l')
    return {};
  Bytes Name = Symbol;
  if (Name == "dlopen")
    return {Reach::CallsOfLibc, opens};
  if (Name == "dlsym" || Name == "dlvsym")
    return {Reach::CallsOfLibc, looksUp};
  return {};
}

void hookLoader() { os::addHooks(hookFor); }

void followNewModules(Process &P) {
  if (!os::redirectImports())
    noteMissedAllocations(P);
}

} // namespace ppprofiler::rt
