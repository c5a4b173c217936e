#include "SignalHooks.h"

#include "Instance.h"
#include "os/Imports.h"
#include "os/Process.h"
#include "os/linux/SignalActions.h"
#include "os/linux/SignalStack.h"
#include "support/Bytes.h"
#include "support/Numbers.h"

#include <setjmp.h>

namespace ppprofiler::rt {

using os::Binding;
using Reach = os::Hook::Reach;
using Word = uintptr_t;

static Word changeAction(Word Number, Word B, Word C, int Flags,
                         const Binding &Called) {
  if (!os::ActionChange::isNeeded(static_cast<int>(Number), Flags))
    return Called.passOn(Number, B, C);
  os::ActionChange Change(static_cast<int>(Number));
  return Called.passOn(Number, B, C);
}

static Word setsAction(Word Number, Word New, Word Old, const Binding &Called) {
  int Flags = New ? pointerAt<const struct sigaction>(New)->sa_flags : 0;
  return changeAction(Number, New, Old, Flags, Called);
}

static Word setsHandler(Word Number, Word B, Word C, const Binding &Called) {
  return changeAction(Number, B, C, 0, Called);
}

static Word setsStack(Word New, Word Old, Word C, const Binding &Called) {
  os::StackChange Change(New != 0);
  return Called.passOn(New, Old, C);
}

static Word jumps(Word Buffer, Word Value, Word C, const Binding &Called) {
  if (os::isOnHiddenSignalStack())
    siglongjmp(pointerAt<__jmp_buf_tag>(Buffer), static_cast<int>(Value));
  return Called.passOn(Buffer, Value, C);
}

static os::Hook hookForCall(const char *Symbol) {
  if (Symbol[0] != 's' && Symbol[0] != '_')
    return {};
  Bytes Name = Symbol;
  Binding::Handler Function = Name == "sigaction"     ? setsAction
                              : Name == "sigaltstack" ? setsStack
                              : Name == "signal" || Name == "__sysv_signal"
                                  ? setsHandler
                                  : nullptr;
  // Rust, and C with -fno-plt, call through pointers.
  return {Function ? Reach::CallsAndPointers : Reach::Nothing, Function};
}

static bool isFortifiedJump(const char *Symbol) {
  return Symbol[0] == '_' && Symbol[1] == '_' && Symbol[2] == 'l' &&
         Bytes(Symbol) == "__longjmp_chk";
}

static os::Hook hookForJump(const char *Symbol) {
  return {isFortifiedJump(Symbol) ? Reach::CallsOfLibc : Reach::Nothing, jumps};
}

static bool areJumpsHooked() {
  // In a forked child, a thread that is gone may hold the loader's lock.
  return os::processId() == TheProcess.FirstPid &&
         !os::anyHasUnhookedCalls(isFortifiedJump);
}

bool hookSignalCalls() {
  bool IsAdded = false;
  if (!os::areSignalCallsSeen() &&
      os::addHooks(hookForCall, /*MayTakePointers=*/true)) {
    os::promiseSignalCalls();
    os::frontPresentHandlers();
    IsAdded = true;
  }
  // A sanitizer calls glibc's function through a pointer of its own.
  if (!os::hasSanitizersAllocator() && os::addHooks(hookForJump)) {
    os::setJumpsVerifier(areJumpsHooked);
    IsAdded = true;
  }
  return IsAdded;
}

} // namespace ppprofiler::rt
