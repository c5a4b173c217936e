#include "os/Thread.h"

#include "Names.h"
#include "ThreadState.h"

namespace ppprofiler::rt::os {

__thread ThreadState OwnState;
SRWLOCK SampleLock = SRWLOCK_INIT;

static void (*OnEnd)(void *);

int threadId() { return static_cast<int>(GetCurrentThreadId()); }

uintptr_t threadHandle() { return GetCurrentThreadId(); }

HANDLE openThread(int Tid) {
  HANDLE Thread =
      OpenThread(THREAD_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, Tid);
  // An id is used again, by any process.
  if (!Thread || GetProcessIdOfThread(Thread) == GetCurrentProcessId())
    return Thread;
  CloseHandle(Thread);
  return nullptr;
}

bool threadIsGone(int Tid) {
  // The caller is a new thread, which has been given that id.
  if (Tid == threadId())
    return true;
  OwnedHandle Thread(openThread(Tid));
  return !Thread || WaitForSingleObject(Thread, 0) == WAIT_OBJECT_0;
}

// GetThreadDescription would allocate from the program's heap.
static void readNameOf(HANDLE Thread, ThreadName &Name) {
  constexpr int ThreadNameInformation = 38;
  struct {
    USHORT Size;
    USHORT Capacity;
    const wchar_t *Text;
    wchar_t Space[256];
  } Answer;
  if (Native.QueryThread(Thread, ThreadNameInformation, &Answer, sizeof(Answer),
                         nullptr) < 0)
    return;
  ThreadName Read;
  zeroBytes(Read, sizeof(Read));
  narrow(Answer.Text, Answer.Size / sizeof(wchar_t), Read, sizeof(Read));
  copyBytes(Name, Read, sizeof(Read));
}

void readThreadName(ThreadName &Name) { readNameOf(GetCurrentThread(), Name); }

void readThreadName(int Tid, ThreadName &Name) {
  if (OwnedHandle Thread{openThread(Tid)})
    readNameOf(Thread, Name);
}

// Samples see a thread that waits, so no sleep lies unseen between two.
ThreadCounts threadCounts() { return {0, 0, 0, 0}; }

void setThreadEndHandler(void (*Handler)(void *)) { OnEnd = Handler; }
void watchThisThread() { OwnState.IsWatched = true; }

void noteThreadEnd() {
  OwnState.HasEnded = true;
  tellSamplerOfThreadEnd();
  if (OwnState.IsWatched)
    OnEnd(nullptr);
}

bool waitOn(uint32_t &Word, uint32_t Expected, uint32_t MostMs) {
  // Whoever was to clear it has been ended by ExitProcess.
  if (isLastThread()) {
    __atomic_store_n(&Word, 0, __ATOMIC_RELAXED);
    return true;
  }
  LARGE_INTEGER Patience;
  // In units of 100 ns, and negative for a time from now.
  Patience.QuadPart = MostMs * -10'000LL;
  Native.WaitOnAddress(&Word, &Expected, sizeof(Word), &Patience);
  return true;
}

void wakeOne(uint32_t &Word) {
  if (!isLastThread())
    Native.WakeAddress(&Word);
}

SignalsHeld::SignalsHeld() : IsHeld(OwnState.Holds++ == 0 && !isLastThread()) {
  if (IsHeld)
    AcquireSRWLockShared(&SampleLock);
}

SignalsHeld::~SignalsHeld() {
  if (IsHeld)
    ReleaseSRWLockShared(&SampleLock);
  --OwnState.Holds;
}

} // namespace ppprofiler::rt::os
