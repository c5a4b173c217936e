// The Win32 API, and what the files of this folder share. The runtime imports
// only from kernel32, which every MinGW link has, and calls no C library.
//
// Any of these calls may change the thread's last error. Each way into the
// runtime puts it back.

#ifndef PPPROFILER_OS_WINDOWS_WIN32_H
#define PPPROFILER_OS_WINDOWS_WIN32_H

#include "support/Result.h"

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

namespace ppprofiler::rt::os {

/// The functions of ntdll that the runtime needs. A negative LONG is a failure.
struct NativeApi {
  using Query = LONG(NTAPI *)(HANDLE Subject, int Class, void *To, ULONG Size,
                              ULONG *Used);
  Query QueryProcess;
  Query QueryThread;
  Query QueryToken;
  BOOLEAN(NTAPI *IsShuttingDown)();
  void(NTAPI *AcquirePebLock)();
  void(NTAPI *ReleasePebLock)();
  LONG(NTAPI *WaitOnAddress)(void *, void *, SIZE_T, LARGE_INTEGER *);
  void(NTAPI *WakeAddress)(void *);
  LONG(NTAPI *LockLoader)(ULONG Flags, ULONG *Outcome, uintptr_t *Cookie);
  LONG(NTAPI *UnlockLoader)(ULONG Flags, uintptr_t Cookie);
  using ModuleWatcher = void(NTAPI *)(ULONG, const void *, void *);
  LONG(NTAPI *WatchModules)(ULONG, ModuleWatcher, void *, void **Registration);
};
extern NativeApi Native;

/// Call it before all else in os/. False before Windows 8.
bool findNativeApi();

/// Whether ExitProcess has ended all other threads, wherever they were.
inline bool isLastThread() { return Native.IsShuttingDown(); }

/// An os::Descriptor is a handle.
inline HANDLE handleOf(Result File) { return pointerAt<void>(File); }

/// The thread's last error, as a negative Result.
Result lastError();

/// Null on failure.
HANDLE copyHandle(HANDLE Handle);

inline uint64_t nanoseconds(FILETIME Time) {
  return (uint64_t{Time.dwHighDateTime} << 32 | Time.dwLowDateTime) * 100;
}

uint64_t cpuNsOf(HANDLE Thread);

/// Closes a handle, which may be null.
class OwnedHandle {
public:
  explicit OwnedHandle(HANDLE Opened)
      : Handle(Opened == INVALID_HANDLE_VALUE ? nullptr : Opened) {}
  ~OwnedHandle() {
    if (Handle)
      CloseHandle(Handle);
  }
  OwnedHandle(const OwnedHandle &) = delete;
  OwnedHandle &operator=(const OwnedHandle &) = delete;

  operator HANDLE() const { return Handle; }

private:
  HANDLE Handle;
};

} // namespace ppprofiler::rt::os

#endif
