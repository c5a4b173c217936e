#include "ExitCode.h"

namespace ppprofiler::rt::os {

static HANDLE LastEnded;

static HANDLE swapLastEnded(HANDLE Thread) {
  return __atomic_exchange_n(&LastEnded, Thread, __ATOMIC_ACQ_REL);
}

static uint64_t endOf(HANDLE Thread) {
  FILETIME Unused, End;
  return WaitForSingleObject(Thread, 0) == WAIT_OBJECT_0 &&
                 GetThreadTimes(Thread, &Unused, &End, &Unused, &Unused)
             ? nanoseconds(End)
             : UINT64_MAX;
}

void noteOwnEnd() {
  OwnedHandle Before(swapLastEnded(copyHandle(GetCurrentThread())));
}

void noteTerminated(HANDLE Thread) {
  OwnedHandle Known(swapLastEnded(nullptr));
  HANDLE Later =
      copyHandle(Known && endOf(Known) > endOf(Thread) ? Known : Thread);
  if (HANDLE None = nullptr; !__atomic_compare_exchange_n(
          &LastEnded, &None, Later, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    CloseHandle(Later);
}

DWORD awaitLastExitCode() {
  DWORD Code = 0;
  if (OwnedHandle Last{swapLastEnded(nullptr)}) {
    WaitForSingleObject(Last, INFINITE);
    GetExitCodeThread(Last, &Code);
  }
  return Code;
}

} // namespace ppprofiler::rt::os
