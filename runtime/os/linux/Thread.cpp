#include "os/Thread.h"

#include "Internal.h"
#include "LinkedImage.h"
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

// In a dynamic program they become glibc's own, past any mock.
static decltype(pthread_self) *OwnHandle = pthread_self;
static decltype(pthread_key_create) *CreateKey = pthread_key_create;
static decltype(pthread_setspecific) *SetValue = pthread_setspecific;

template <typename Function>
static void preferGlibcs(Function *&Pointer, const char *Symbol) {
  if (uintptr_t Found = findInGlibc(Symbol))
    Pointer = pointerAt<Function>(Found);
}

int threadId() { return static_cast<int>(max<Result>(trySys(SYS_gettid), 0)); }

// It only reads the thread pointer.
uintptr_t threadHandle() { return OwnHandle(); }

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

ThreadCounts threadCounts() {
  rusage Usage;
  if (trySys(SYS_getrusage, RUSAGE_THREAD, &Usage) != 0)
    return {0, 0, 0, 0};
  auto Unsigned = [](long Count) { return static_cast<uint64_t>(Count); };
  return {Unsigned(Usage.ru_nvcsw), Unsigned(Usage.ru_nivcsw),
          Unsigned(Usage.ru_minflt + Usage.ru_majflt),
          Unsigned(Usage.ru_stime.tv_sec * 1'000'000 + Usage.ru_stime.tv_usec) *
              1000};
}

void setThreadEndHandler(void (*Handler)(void *)) {
  preferGlibcs(OwnHandle, "pthread_self");
  preferGlibcs(CreateKey, "pthread_key_create");
  preferGlibcs(SetValue, "pthread_setspecific");
  if (!CreateKey || !SetValue || CreateKey(&EndKey, Handler) != 0)
    EndKey = KeysWithoutMalloc;
}

void watchThisThread() {
  // Any value but null has the destructor called.
  if (EndKey < KeysWithoutMalloc)
    SetValue(EndKey, &EndKey);
}

bool waitOn(uint32_t &Word, uint32_t Expected, uint32_t MostMs) {
  timespec Patience = {MostMs / 1000, MostMs % 1000 * 1'000'000L};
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

__attribute__((noinline)) static void restoreMask(const uint64_t &Mask) {
  sys(SYS_rt_sigprocmask, SIG_SETMASK, &Mask, 0, sizeof(Mask));
}

bool isReleasingSignals(uintptr_t ProgramCounter) {
  constexpr uintptr_t MostBytes = 48;
  return ProgramCounter - reinterpret_cast<uintptr_t>(restoreMask) < MostBytes;
}

// Even if a sandbox was announced meanwhile: its filter is not in place yet.
SignalsHeld::~SignalsHeld() {
  if (IsHeld)
    restoreMask(OldMask);
}

} // namespace ppprofiler::rt::os
