#include "os/Thread.h"

#include "Internal.h"
#include "Syscall.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>

// Before glibc 2.34 these are in libpthread, which a program without threads
// lacks. A static link takes no member for a weak name, so the later glibc's
// inner names are asked for too: nothing refers to them, so they may be
// missing.
#pragma weak pthread_key_create
#pragma weak pthread_setspecific
asm(".globl ___pthread_key_create, ___pthread_setspecific");

namespace ppprofiler::rt::os {

/// glibc stores the values of higher keys in memory from malloc.
static constexpr pthread_key_t KeysWithoutMalloc = 32;
static pthread_key_t EndKey = KeysWithoutMalloc;

int threadId() { return static_cast<int>(max<Result>(trySys(SYS_gettid), 0)); }

// It only reads the thread pointer.
uintptr_t threadHandle() { return pthread_self(); }

bool threadIsGone(int Tid) {
  return trySys(SYS_tgkill, processId(), Tid, 0) == -ESRCH;
}

void readThreadName(ThreadName &Name) { trySys(SYS_prctl, PR_GET_NAME, Name); }

void readThreadName(int Tid, ThreadName &Name) {
  Text<64> Path;
  (Path.clear() << "/proc/self/task/").number(Tid) << "/comm";
  ThreadName Read = {};
  Bytes Line = readKernelFile(Path.terminated(), Read, sizeof(Read));
  if (!Line.empty()) {
    // It ends with a line break.
    Read[Line.Size - 1] = 0;
    copyBytes(Name, Read, sizeof(Read));
  }
}

uint64_t threadSleeps() {
  rusage Usage;
  Usage.ru_nvcsw = 0;
  trySys(SYS_getrusage, RUSAGE_THREAD, &Usage);
  return Usage.ru_nvcsw;
}

void setThreadEndHandler(void (*Handler)(void *)) {
  if (!&pthread_key_create || !&pthread_setspecific ||
      pthread_key_create(&EndKey, Handler) != 0)
    EndKey = KeysWithoutMalloc;
}

void watchThisThread() {
  // Any value but null has the destructor called.
  if (EndKey < KeysWithoutMalloc)
    pthread_setspecific(EndKey, &EndKey);
}

bool waitOn(uint32_t &Word, uint32_t Expected) {
  // The other thread cannot wake us if it has entered a sandbox meanwhile.
  timespec Patience = {0, 10'000'000};
  return trySys(SYS_futex, &Word, FUTEX_WAIT_PRIVATE, Expected, &Patience) !=
         -EPERM;
}

void wakeOne(uint32_t &Word) {
  trySys(SYS_futex, &Word, FUTEX_WAKE_PRIVATE, 1);
}

SignalsHeld::SignalsHeld() {
  // A fault whose signal is blocked kills the process.
  static constexpr uint64_t Held =
      ~(signalBit(SIGSEGV) | signalBit(SIGBUS) | signalBit(SIGILL) |
        signalBit(SIGFPE) | signalBit(SIGTRAP) | signalBit(SIGSYS));
  IsHeld = trySys(SYS_rt_sigprocmask, SIG_BLOCK, &Held, &OldMask,
                  sizeof(OldMask)) == 0;
}

// Even if a sandbox was announced meanwhile: its filter is not in place yet.
SignalsHeld::~SignalsHeld() {
  if (IsHeld)
    sys(SYS_rt_sigprocmask, SIG_SETMASK, &OldMask, 0, sizeof(OldMask));
}

} // namespace ppprofiler::rt::os
