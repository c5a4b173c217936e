#include "CallHooks.h"

#include "Instance.h"
#include "LibcCalls.h"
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
#include <linux/futex.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>

namespace ppprofiler::rt {

using arch::Passing;
using os::Binding;
using Word = uintptr_t;

namespace {

/// A call of which the recorder has been told.
struct Bracket {
  Thread *Self;
  uint64_t Begun;
  CallKind Kind;
};
static_assert(sizeof(Bracket) <= sizeof(arch::OpenCall::Notes));

} // namespace

static bool AreAllHooked;
/// False for good once a task may run that has no thread-local variables of its
/// own. The hooks then only jump.
static bool MayUseThreadLocals;
/// The thread has started a child that runs on its variables until it execs.
static __thread bool MayBeChild __attribute__((tls_model("initial-exec")));

static bool beginBracket(Bracket &Call, CallKind Kind, uintptr_t Callee) {
  Thread *Self = MayUseThreadLocals ? knownThread() : nullptr;
  if (!Self || Local.IsChanging)
    return false;
  pollOutsideRequest(*Self);
  if (!TheProcess.isCounting())
    return false;
  if (MayBeChild && os::threadId() != Self->Tid)
    return false;
  MayBeChild = false;
  Call = {Self, TheProcess.Mode->beginCall(*Self, {Kind, Callee}), Kind};
  return Call.Begun != 0;
}

static void endBracket(const Bracket &Call, uintptr_t Callee) {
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
  case SYS_futex: {
    Word Operation = Arguments[2] & 0x7f;
    bool Wakes = Operation == FUTEX_WAKE || Operation == FUTEX_WAKE_BITSET ||
                 Operation == FUTEX_WAKE_OP || Operation == FUTEX_REQUEUE ||
                 Operation == FUTEX_CMP_REQUEUE;
    Kind = Wakes ? CallKind::System : CallKind::Waiting;
    return true;
  }
  case SYS_getcpu:
  case SYS_getdents64:
  case SYS_getpid:
  case SYS_getrandom:
  case SYS_gettid:
  case SYS_clock_gettime:
  case SYS_close:
  case SYS_madvise:
  case SYS_mmap:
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

Passing arch::ppprofilerBeginCall(OpenCall &Call) {
  const Word *Arguments = Call.Registers;
  CallKind Kind = CallKind::Buffered;
  Passing How = Passing::SixArguments;
  switch (auto Treatment = static_cast<LibcCall>(Call.Called->Tag)) {
  case LibcCall::System:
    Kind = CallKind::System;
    break;
  case LibcCall::WaitingWithSeven:
    How = Passing::SevenArguments;
    [[fallthrough]];
  case LibcCall::Waiting:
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
  return beginBracket(*reinterpret_cast<Bracket *>(Call.Notes), Kind,
                      Call.Called->Target)
             ? How
             : Passing::Jump;
}

void arch::ppprofilerEndCall(const OpenCall &Call) {
  endBracket(*reinterpret_cast<const Bracket *>(Call.Notes),
             Call.Called->Target);
}

/// Kept out of its callers, which then need no frame.
__attribute__((noinline)) static Word bracketed(Word A, Word B, Word C,
                                                const Binding &Called) {
  auto Treatment = static_cast<LibcCall>(Called.Tag);
  bool IsStream = Treatment == LibcCall::ReadsCharacter ||
                  Treatment == LibcCall::WritesCharacter;
  Bracket Call;
  bool IsOpen = beginBracket(
      Call, IsStream ? CallKind::Buffered : CallKind::Waiting, Called.Target);
  Word Result = Called.passOn(A, B, C);
  if (IsOpen)
    endBracket(Call, Called.Target);
  return Result;
}

template <bool (*MaySleep)(Word First, Word Second)>
static Word guarded(Word A, Word B, Word C, const Binding &Called) {
  if (__builtin_expect(MaySleep(A, B), false))
    return bracketed(A, B, C, Called);
  return Called.passOn(A, B, C);
}

static uint32_t firstWord(Word Object) {
  return __atomic_load_n(pointerAt<uint32_t>(Object), __ATOMIC_RELAXED);
}

/// The owner of a recursive mutex takes it again at once.
static bool isMutexTaken(Word Mutex, Word) {
  return __builtin_expect(firstWord(Mutex), 0) && MayUseThreadLocals &&
         Local.Self &&
         pointerAt<pthread_mutex_t>(Mutex)->__data.__owner != Local.Self->Tid;
}

/// In the first word of glibc's shared lock. The readers are counted above it.
static constexpr uint32_t WriteLocked = 2;

static bool hasWriter(Word Lock, Word) { return firstWord(Lock) & WriteLocked; }
static bool hasHolder(Word Lock, Word) {
  return firstWord(Lock) >= WriteLocked;
}
static bool isZero(Word Semaphore, Word) { return !firstWord(Semaphore); }
static bool isStreamEmpty(Word Stream, Word) { return !unreadBytes(Stream); }
static bool isStreamFull(Word, Word Stream) { return !unusedBytes(Stream); }

/// Null for a function that the stub itself brackets.
static Binding::Handler handlerFor(LibcCall Treatment) {
  switch (Treatment) {
  case LibcCall::LocksMutex:
    return guarded<isMutexTaken>;
  case LibcCall::LocksForReading:
    return guarded<hasWriter>;
  case LibcCall::LocksForWriting:
    return guarded<hasHolder>;
  case LibcCall::TakesSemaphore:
    return guarded<isZero>;
  case LibcCall::ReadsCharacter:
    return guarded<isStreamEmpty>;
  case LibcCall::WritesCharacter:
    return guarded<isStreamFull>;
  default:
    return nullptr;
  }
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
  return AreAllHooked;
}

static bool maySleep(const char *Symbol) {
  LibcCall Treatment = findLibcCall(Symbol);
  return Treatment != LibcCall::Unlisted && Treatment != LibcCall::System &&
         Treatment != LibcCall::Prctl && Treatment != LibcCall::Exec &&
         Treatment != LibcCall::Vfork && Treatment != LibcCall::Clone;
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
