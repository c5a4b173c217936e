#include "CallHooks.h"

#include "Brackets.h"
#include "Instance.h"
#include "LibcCalls.h"
#include "LockHooks.h"
#include "MappingHooks.h"
#include "OutsideRequests.h"
#include "arch/Processor.h"
#include "core/Control.h"
#include "core/Locks.h"
#include "core/LostFile.h"
#include "core/Thread.h"
#include "os/Imports.h"
#include "os/Process.h"
#include "os/SampleSource.h"
#include "os/linux/SampleSignal.h"
#include "os/linux/SignalStack.h"

#include <fcntl.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>

namespace ppprofiler::rt {

using arch::Passing;
using os::Binding;
using Word = uintptr_t;

static_assert(sizeof(Bracket) <= sizeof(arch::OpenCall::Notes));

static bool AreAllHooked;
bool MayUseThreadLocals;
/// The thread has started a child that runs on its variables until it execs.
static __thread bool MayBeChild __attribute__((tls_model("initial-exec")));

Thread *hookedThread() {
  Thread *Self = MayUseThreadLocals ? knownThread() : nullptr;
  if (!Self || Local.IsChanging)
    return nullptr;
  pollOutsideRequest(*Self);
  if (!TheProcess.isCounting())
    return nullptr;
  if (MayBeChild && os::threadId() != Self->Tid)
    return nullptr;
  MayBeChild = false;
  if (Local.Turn.Mutex)
    settleQuickTurn(*Self);
  return Self;
}

Bracket beginBracket(Thread *Self, CallKind Kind, uintptr_t Callee) {
  return {Self, Self ? TheProcess.Mode->beginCall(*Self, {Kind, Callee}) : 0,
          Kind};
}

void endBracket(const Bracket &Call, uintptr_t Callee) {
  if (!Call.Begun)
    return;
  // A thread that waits has no fault to tell it that its file was replaced.
  checkFileIsOurs(TheProcess);
  // A signal handler may have forked, or a callback moved to another thread.
  if (knownThread() != Call.Self)
    return;
  TheProcess.Mode->endCall(*Call.Self, {Call.Kind, Callee}, Call.Begun);
  pollOutsideRequest(*Call.Self);
}

static void stopUsingThreadLocals() {
  AreAllHooked = MayUseThreadLocals = false;
}

static void beforeClone(Word Flags) {
  if ((Flags & (CLONE_VM | CLONE_VFORK | CLONE_SETTLS)) == CLONE_VM &&
      MayUseThreadLocals)
    Local.Sharers.admit(TheProcess);
  if ((Flags & CLONE_VM) && (!(Flags & CLONE_VFORK) || (Flags & CLONE_SETTLS)))
    stopUsingThreadLocals();
  else if (MayUseThreadLocals)
    MayBeChild = true;
}

/// A bracket makes system calls, which a filter may kill for.
static void beforeFilter(bool IsStrict) {
  if (!MayUseThreadLocals || !TheProcess.IsOn)
    return;
  if (Uninterrupted Guard; Guard)
    enterSandbox(TheProcess, IsStrict);
}

static void beforePrctl(const Word *Arguments) {
  bool IsStrict = Arguments[1] == SECCOMP_MODE_STRICT;
  if (static_cast<int>(Arguments[0]) == PR_SET_SECCOMP &&
      (IsStrict || (Arguments[1] == SECCOMP_MODE_FILTER && Arguments[2])))
    beforeFilter(IsStrict);
}

static void beforeExec() {
  if (MayUseThreadLocals)
    os::SampleSource::prepareForExec();
}

/// The program is about to reset the action of a sample's signal, which glibc's
/// sigaction would refuse. So every thread's samples end, as in a sandbox.
static void beforeLosingSignal() {
  Process &P = TheProcess;
  if (!MayUseThreadLocals || !P.IsOn || !P.isRecordingProcess())
    return;
  if (Uninterrupted Guard; Guard) {
    ProcessLock Lock(P);
    P.Mode->prepareForSandbox(P);
  }
}

static bool waitsForFileLock(Word Command) {
  return static_cast<int>(Command) == F_SETLKW ||
         static_cast<int>(Command) == F_OFD_SETLKW;
}

/// False for a call that must not be bracketed.
static bool classifySyscall(const Word *Arguments, CallKind &Kind) {
  auto First = static_cast<uint32_t>(Arguments[1]);
  switch (static_cast<int>(Arguments[0])) {
  case SYS_seccomp:
    // With a null filter, a program only asks whether the kernel has filters.
    if ((First == SECCOMP_SET_MODE_STRICT && !Arguments[2] && !Arguments[3]) ||
        (First == SECCOMP_SET_MODE_FILTER && Arguments[3]))
      beforeFilter(First == SECCOMP_SET_MODE_STRICT);
    return false;
  case SYS_prctl:
    beforePrctl(Arguments + 1);
    return false;
  case SYS_clone:
    beforeClone(Arguments[1]);
    return false;
#ifdef __x86_64__
  case SYS_arch_prctl:
    // ARCH_SET_FS
    if (First == 0x1002)
      stopUsingThreadLocals();
    return false;
  case SYS_fork:
  case SYS_vfork:
#endif
  // clone3, which older headers lack.
  case 435:
    beforeClone(CLONE_VFORK);
    return false;
  case SYS_execve:
  case SYS_execveat:
    beforeExec();
    return false;
  case SYS_rt_sigaction:
    if (Arguments[2] && os::isSampleSignal(static_cast<int>(First)))
      beforeLosingSignal();
    return false;
  case SYS_sigaltstack:
    if (Arguments[1] && MayUseThreadLocals)
      os::beforeUnseenSignalStack(Arguments[1]);
    return false;
  case SYS_exit:
  case SYS_exit_group:
  case SYS_rt_sigreturn:
    return false;
  case SYS_futex:
    Kind = isFutexWake(Arguments[2]) ? CallKind::System : CallKind::Waiting;
    return true;
  case SYS_getcpu:
  case SYS_getdents64:
  case SYS_getpid:
  case SYS_getrandom:
  case SYS_gettid:
  case SYS_clock_gettime:
  case SYS_close:
  case SYS_madvise:
  case SYS_mmap:
  case SYS_mprotect:
  case SYS_mremap:
  case SYS_munmap:
  case SYS_rt_sigprocmask:
  case SYS_statx:
    Kind = CallKind::System;
    return true;
  default:
    Kind = CallKind::Waiting;
    return true;
  }
}

static size_t unreadBytes(Word Stream) {
  const auto *File = pointerAt<const FILE>(Stream);
  return lessOrZero(addressOf(File->_IO_read_end),
                    addressOf(File->_IO_read_ptr));
}

/// Zero in a stream that is flushed at each line.
static size_t unusedBytes(Word Stream) {
  const auto *File = pointerAt<const FILE>(Stream);
  return lessOrZero(addressOf(File->_IO_write_end),
                    addressOf(File->_IO_write_ptr));
}

static bool isFutexCall(const arch::OpenCall &Call) {
  return static_cast<LibcCall>(Call.Called->Tag) == LibcCall::Syscall &&
         static_cast<int>(Call.Registers[0]) == SYS_futex;
}

Passing arch::ppprofilerBeginCall(OpenCall &Call) {
  const Word *Arguments = Call.Registers;
  CallKind Kind = CallKind::Buffered;
  Passing How = Passing::SixArguments;
  auto Treatment = static_cast<LibcCall>(Call.Called->Tag);
  switch (Treatment) {
  case LibcCall::System:
  case LibcCall::Maps:
  case LibcCall::Unmaps:
  case LibcCall::Remaps:
  case LibcCall::Protects:
    Kind = CallKind::System;
    break;
  case LibcCall::WaitingWithSeven:
    How = Passing::SevenArguments;
    [[fallthrough]];
  case LibcCall::Waiting:
  case LibcCall::WaitsForCondition:
    Kind = CallKind::Waiting;
    break;
  case LibcCall::BufferedWithSeven:
    How = Passing::SevenArguments;
    break;
  case LibcCall::Fcntl:
    Kind =
        waitsForFileLock(Arguments[1]) ? CallKind::Waiting : CallKind::System;
    break;
  case LibcCall::Fread:
  case LibcCall::Fwrite:
    // For no bytes, glibc does not look at the stream.
    if (Word Size = Arguments[1] * Arguments[2];
        !Size ||
        Size <= (Treatment == LibcCall::Fread ? unreadBytes(Arguments[3])
                                              : unusedBytes(Arguments[3])))
      return Passing::Jump;
    break;
  case LibcCall::Syscall:
    How = Passing::SevenArguments;
    if (!classifySyscall(Arguments, Kind))
      return Passing::Jump;
    break;
  case LibcCall::Prctl:
    beforePrctl(Arguments);
    return Passing::Jump;
  case LibcCall::Exec:
    beforeExec();
    return Passing::Jump;
  case LibcCall::Vfork:
    beforeClone(CLONE_VFORK);
    return Passing::Jump;
  case LibcCall::Clone:
    beforeClone(Arguments[2]);
    return Passing::Jump;
  default:
    break;
  }
  // Whoever maps memory may be an allocator that holds its lock.
  if (Thread *Caller = MayUseThreadLocals ? knownThread() : nullptr;
      Caller && Treatment != LibcCall::Syscall &&
      (Kind == CallKind::Waiting || Treatment == LibcCall::System))
    pollOutsideRequest(*Caller, Loader::MayBeCalled);
  bool ChangesHeap =
      Kind == CallKind::System && MayUseThreadLocals && beforeMapping(Call);
  Thread *Self = hookedThread();
  if (Self && Treatment == LibcCall::WaitsForCondition)
    beforeConditionWait(*Self, Call);
  else if (Self && isFutexCall(Call))
    beforeFutex(*Self, Call);
  auto &Open = *reinterpret_cast<Bracket *>(Call.Notes);
  Open = beginBracket(Self, Kind, Call.Called->Target);
  return Self || ChangesHeap ? How : Passing::Jump;
}

void arch::ppprofilerEndCall(const OpenCall &Call) {
  const auto &Open = *reinterpret_cast<const Bracket *>(Call.Notes);
  if (Open.Self && knownThread() == Open.Self) {
    if (static_cast<LibcCall>(Call.Called->Tag) == LibcCall::WaitsForCondition)
      afterConditionWait(*Open.Self, Call);
    else if (isFutexCall(Call))
      afterFutex(*Open.Self, Call);
  }
  endBracket(Open, Call.Called->Target);
  if (Open.Kind == CallKind::System)
    afterMapping(Call);
}

/// Kept out of its callers, which then need no frame.
__attribute__((noinline)) static Word bracketed(Word A, Word B, Word C,
                                                const Binding &Called) {
  Bracket Call =
      beginBracket(hookedThread(), CallKind::Buffered, Called.Target);
  Word Result = Called.passOn(A, B, C);
  endBracket(Call, Called.Target);
  return Result;
}

static Word readsCharacter(Word Stream, Word B, Word C, const Binding &Called) {
  if (__builtin_expect(!unreadBytes(Stream), false))
    return bracketed(Stream, B, C, Called);
  return Called.passOn(Stream, B, C);
}

static Word writesCharacter(Word A, Word Stream, Word C,
                            const Binding &Called) {
  if (__builtin_expect(!unusedBytes(Stream), false))
    return bracketed(A, Stream, C, Called);
  return Called.passOn(A, Stream, C);
}

/// Null for a function that the stub itself brackets.
static Binding::Handler handlerFor(LibcCall Treatment) {
  if (Treatment == LibcCall::ReadsCharacter)
    return readsCharacter;
  if (Treatment == LibcCall::WritesCharacter)
    return writesCharacter;
  return lockHandlerFor(Treatment);
}

// Another definition of such a name may take other arguments, or look at its
// caller, so only glibc's is hooked.
static os::Hook hookFor(const char *Symbol) {
  LibcCall Treatment = findLibcCall(Symbol);
  if (Treatment == LibcCall::Unlisted)
    return {};
  return {os::Hook::Reach::CallsOfLibc, handlerFor(Treatment),
          static_cast<uint8_t>(Treatment)};
}

bool hookCalls() {
  // Both would take a look at a lock for a data race, or show the hook's frame.
  AreAllHooked = MayUseThreadLocals = !os::hasSanitizersAllocator() &&
                                      !arch::isUnderValgrind() &&
                                      os::addHooks(hookFor);
  if (AreAllHooked)
    prepareLockHooks();
  return AreAllHooked;
}

/// Or may end another thread's sleep.
static bool maySleep(const char *Symbol) {
  switch (findLibcCall(Symbol)) {
  case LibcCall::Unlisted:
  case LibcCall::System:
  case LibcCall::Prctl:
  case LibcCall::Exec:
  case LibcCall::Vfork:
  case LibcCall::Clone:
  case LibcCall::Maps:
  case LibcCall::Unmaps:
  case LibcCall::Remaps:
  case LibcCall::Protects:
    return false;
  default:
    return true;
  }
}

void checkCallsAreHooked(const abi::LoadedImage &Image) {
  // Call sites know the waits of libstdc++ and libc++ too, such as a join. Some
  // systems build those libraries with -fno-plt.
  static bool HasCheckedCxx;
  if (AreAllHooked && !HasCheckedCxx &&
      (os::definerHasUnhookedCalls("_ZNSt6thread4joinEv", maySleep) ||
       os::definerHasUnhookedCalls("_ZNSt3__16thread4joinEv", maySleep)))
    AreAllHooked = false;
  HasCheckedCxx = true;
  for (size_t I = 0; AreAllHooked && I < Image.SegmentCount; ++I)
    if (Image.Segments[I].p_type == PT_DYNAMIC &&
        os::hasUnhookedCalls(Image.Bias, Image.Bias + Image.Segments[I].p_vaddr,
                             maySleep))
      AreAllHooked = false;
}

bool areCallsHooked() { return AreAllHooked; }

} // namespace ppprofiler::rt
