// An executable's own sigaltstack, prctl and _exit, so that calls from code
// without probes reach the runtime too. The first two can make its next step
// fatal. They are weak, and pass each call on to whatever would have had it.

#include "Interposers.h"

#include "core/Control.h"
#include "core/Locks.h"
#include "entry/Instance.h"
#include "os/CpuTimer.h"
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
using Exit = void(int);

// A sanitizer's own are weak too, and lose to ours.
__attribute__((weak, visibility("default")))
Prctl sanitizersPrctl asm("__interceptor_prctl");
__attribute__((weak, visibility("default")))
Sigaltstack sanitizersSigaltstack asm("__interceptor_sigaltstack");
__attribute__((weak, visibility("default")))
Exit sanitizersExit asm("__interceptor__exit");

namespace ppprofiler::rt {

static Prctl *NextPrctl = sanitizersPrctl;
static Sigaltstack *NextSigaltstack = sanitizersSigaltstack;
static Exit *NextExit = sanitizersExit;

void findInterposedFunctions(const abi::LoadedImage &Program) {
  bool IsDynamic = false;
  for (size_t I = 0; I < Program.SegmentCount; ++I)
    IsDynamic |= Program.Segments[I].p_type == PT_INTERP;
  if (!IsDynamic || !&dlsym)
    return;
  if (!NextExit)
    NextExit = reinterpret_cast<Exit *>(dlsym(RTLD_NEXT, "_exit"));
  if (!NextPrctl)
    NextPrctl = reinterpret_cast<Prctl *>(dlsym(RTLD_NEXT, "prctl"));
  if (!NextSigaltstack)
    NextSigaltstack =
        reinterpret_cast<Sigaltstack *>(dlsym(RTLD_NEXT, "sigaltstack"));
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
  if (New)
    os::CpuTimer::suspend();
  int Outcome = NextSigaltstack
                    ? NextSigaltstack(New, Old)
                    : asLibcResult(os::sys(SYS_sigaltstack, New, Old));
  if (New)
    os::CpuTimer::resume();
  if (Outcome == 0 && Old && os::CpuTimer::isOwnStack(Old->ss_sp))
    *Old = {nullptr, SS_DISABLE, 0};
  return Outcome;
}

} // namespace ppprofiler::rt
