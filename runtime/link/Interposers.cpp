// An executable's own prctl, _exit and functions for signals, so that calls
// from code without probes reach the runtime too. They are weak, and pass each
// call on to whatever would have had it.

#include "Interposers.h"

#include "core/Control.h"
#include "core/Locks.h"
#include "entry/Instance.h"
#include "os/linux/SignalActions.h"
#include "os/linux/SignalStack.h"
#include "os/linux/Syscall.h"

#include <dlfcn.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <signal.h>

// Before glibc 2.34 it is in libdl.
#pragma weak dlsym

using Word = unsigned long;
using Prctl = int(int, Word, Word, Word, Word);
using Sigaltstack = int(const stack_t *, stack_t *);
using Sigaction = int(int, const struct sigaction *, struct sigaction *);
using Signal = sighandler_t(int, sighandler_t);
using Exit = void(int);

// A sanitizer's own are weak too, and lose to ours.
__attribute__((weak, visibility("default")))
Prctl sanitizersPrctl asm("__interceptor_prctl");
__attribute__((weak, visibility("default")))
Sigaltstack sanitizersSigaltstack asm("__interceptor_sigaltstack");
__attribute__((weak, visibility("default")))
Exit sanitizersExit asm("__interceptor__exit");
__attribute__((weak, visibility("default")))
Sigaction sanitizersSigaction asm("__interceptor_sigaction");
__attribute__((weak, visibility("default")))
Signal sanitizersSignal asm("__interceptor_signal");

// Libc's under other names, for a static program. A static link takes no member
// for a weak name, so one is asked for that brings both, in glibc and in musl.
__attribute__((weak, visibility("default")))
Sigaction libcsSigaction asm("__sigaction");
__attribute__((weak, visibility("default"))) Signal libcsSignal asm("ssignal");
asm(".globl bsd_signal");

namespace ppprofiler::rt {

/// Through the global offset table, it would make GNU ld send the program's own
/// calls of dlsym that way too, where they cannot be hooked.
static decltype(dlsym) *const volatile FindSymbol = dlsym;

static Prctl *NextPrctl = sanitizersPrctl;
static Sigaltstack *NextSigaltstack = sanitizersSigaltstack;
static Exit *NextExit = sanitizersExit;
static Sigaction *NextSigaction = sanitizersSigaction;
static Signal *NextSignal = sanitizersSignal;
static Signal *NextSysvSignal;

/// Otherwise is libc's own, which a shared musl does not export. With musl, the
/// runtime never starts.
template <typename Function>
static Function *findNext(Function *&Next, const char *Name,
                          Function *Otherwise) {
  if (!Next && !libcsSigaction)
    Next = reinterpret_cast<Function *>(FindSymbol(RTLD_NEXT, Name));
  return Next ? Next : Otherwise;
}

static bool isSigactionOurs();

void findInterposedFunctions(const abi::LoadedImage &Program) {
  if (isSigactionOurs())
    os::promiseSignalCalls();
  bool IsDynamic = false;
  for (size_t I = 0; I < Program.SegmentCount; ++I)
    IsDynamic |= Program.Segments[I].p_type == PT_INTERP;
  if (!IsDynamic || !FindSymbol)
    return;
  if (!NextExit)
    NextExit = reinterpret_cast<Exit *>(FindSymbol(RTLD_NEXT, "_exit"));
  if (!NextPrctl)
    NextPrctl = reinterpret_cast<Prctl *>(FindSymbol(RTLD_NEXT, "prctl"));
  if (!NextSigaction)
    NextSigaction =
        reinterpret_cast<Sigaction *>(FindSymbol(RTLD_NEXT, "sigaction"));
  if (!NextSignal)
    NextSignal = reinterpret_cast<Signal *>(FindSymbol(RTLD_NEXT, "signal"));
  NextSysvSignal =
      reinterpret_cast<Signal *>(FindSymbol(RTLD_NEXT, "__sysv_signal"));
  if (!NextSigaltstack)
    NextSigaltstack =
        reinterpret_cast<Sigaltstack *>(FindSymbol(RTLD_NEXT, "sigaltstack"));
}

static int asLibcResult(Result Outcome) {
  if (Outcome >= 0)
    return static_cast<int>(Outcome);
  errno = static_cast<int>(-Outcome);
  return -1;
}

static void beforePrctl(Process &P, int Option, Word Mode, Word Filter) {
  bool IsStrict = Mode == SECCOMP_MODE_STRICT;
  // With a null filter, a program only asks whether the kernel has filters.
  bool Confines = Option == PR_SET_SECCOMP &&
                  (IsStrict || (Mode == SECCOMP_MODE_FILTER && Filter));
  bool ForbidsCounter = Option == PR_SET_TSC && Mode == PR_TSC_SIGSEGV;
  if (!P.IsOn || !(Confines || ForbidsCounter))
    return;
  Uninterrupted Guard;
  if (Guard && Confines)
    enterSandbox(P, IsStrict);
  else if (Guard)
    giveUpCycleCounter(P);
}

#define INTERPOSES(Name) asm(Name) __attribute__((weak, visibility("default")))

// Linux's calling conventions pass variadic integers as they do others.
Prctl interposedPrctl INTERPOSES("prctl");
int interposedPrctl(int Option, Word A, Word B, Word C, Word D) {
  beforePrctl(TheProcess, Option, A, B);
  return NextPrctl ? NextPrctl(Option, A, B, C, D)
                   : asLibcResult(os::sys(SYS_prctl, Option, A, B, C, D));
}

Exit interposedExit INTERPOSES("_exit");
void interposedExit(int Status) {
  Process &P = TheProcess;
  // In a static program, exit ends here too.
  if (P.IsOn && P.isRecordingProcess() &&
      P.recording().Record->End == format::Ending::Unknown)
    if (Uninterrupted Guard; Guard)
      endRecording(P, format::Ending::ImmediateExit);
  if (NextExit)
    NextExit(Status);
  os::sys(SYS_exit_group, Status);
}

Sigaltstack interposedSigaltstack INTERPOSES("sigaltstack");
int interposedSigaltstack(const stack_t *New, stack_t *Old) {
  auto PassOn = [&] {
    return NextSigaltstack ? NextSigaltstack(New, Old)
                           : asLibcResult(os::sys(SYS_sigaltstack, New, Old));
  };
  if (!os::areSignalActionsPrepared())
    return PassOn();
  os::StackChange Change(New != nullptr);
  return PassOn();
}

extern "C" int ppprofilerSigaction(int Number, const struct sigaction *New,
                                   struct sigaction *Old) {
  Sigaction *Next = findNext(NextSigaction, "sigaction", libcsSigaction);
  if (!os::ActionChange::isNeeded(Number, New ? New->sa_flags : 0))
    return Next(Number, New, Old);
  os::ActionChange Change(Number);
  return Next(Number, New, Old);
}
Sigaction interposedSigaction INTERPOSES("sigaction")
    __attribute__((alias("ppprofilerSigaction")));

static bool isSigactionOurs() {
  Sigaction *volatile Linked = interposedSigaction;
  return Linked == ppprofilerSigaction;
}

static sighandler_t passOn(Signal *Next, int Number, sighandler_t Handler) {
  if (!os::ActionChange::isNeeded(Number, 0))
    return Next(Number, Handler);
  os::ActionChange Change(Number);
  return Next(Number, Handler);
}

Signal interposedSignal INTERPOSES("signal");
sighandler_t interposedSignal(int Number, sighandler_t Handler) {
  return passOn(findNext(NextSignal, "signal", libcsSignal), Number, Handler);
}

/// A static glibc's own would take the place of ours.
static sighandler_t setOneShotHandler(int Number, sighandler_t Handler) {
  struct sigaction New, Old;
  zeroBytes(&New, sizeof(New));
  New.sa_handler = Handler;
  New.sa_flags = static_cast<int>(SA_RESETHAND | SA_NODEFER | SA_INTERRUPT);
  return libcsSigaction(Handler == SIG_ERR ? 0 : Number, &New, &Old) == 0
             ? Old.sa_handler
             : SIG_ERR;
}

// This is signal in strict ISO C.
Signal interposedSysvSignal INTERPOSES("__sysv_signal");
sighandler_t interposedSysvSignal(int Number, sighandler_t Handler) {
  return passOn(findNext(NextSysvSignal, "__sysv_signal", setOneShotHandler),
                Number, Handler);
}

} // namespace ppprofiler::rt
