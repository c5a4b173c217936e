#include "Win32.h"

namespace ppprofiler::rt::os {

NativeApi Native;

bool findNativeApi() {
  HMODULE Library = GetModuleHandleW(L"ntdll.dll");
  auto Find = [&](auto *&Function, const char *Name) {
    Function = pointerAt<__typeof__(*Function)>(
        reinterpret_cast<uintptr_t>(GetProcAddress(Library, Name)));
    return Function != nullptr;
  };
  return Find(Native.QueryProcess, "NtQueryInformationProcess") &&
         Find(Native.QueryThread, "NtQueryInformationThread") &&
         Find(Native.QueryToken, "NtQueryInformationToken") &&
         Find(Native.IsShuttingDown, "RtlDllShutdownInProgress") &&
         Find(Native.AcquirePebLock, "RtlAcquirePebLock") &&
         Find(Native.ReleasePebLock, "RtlReleasePebLock") &&
         Find(Native.WaitOnAddress, "RtlWaitOnAddress") &&
         Find(Native.WakeAddress, "RtlWakeAddressSingle") &&
         Find(Native.LockLoader, "LdrLockLoaderLock") &&
         Find(Native.UnlockLoader, "LdrUnlockLoaderLock") &&
         Find(Native.WatchModules, "LdrRegisterDllNotification");
}

HANDLE copyHandle(HANDLE Handle) {
  HANDLE Process = GetCurrentProcess();
  HANDLE Copy = nullptr;
  DuplicateHandle(Process, Handle, Process, &Copy, 0, FALSE,
                  DUPLICATE_SAME_ACCESS);
  return Copy;
}

Result lastError() {
  switch (GetLastError()) {
  case ERROR_ACCESS_DENIED:
  case ERROR_SHARING_VIOLATION:
    return -EACCES;
  case ERROR_ALREADY_EXISTS:
  case ERROR_FILE_EXISTS:
    return -EEXIST;
  case ERROR_BAD_NETPATH:
  case ERROR_FILE_NOT_FOUND:
  case ERROR_INVALID_DRIVE:
  case ERROR_PATH_NOT_FOUND:
    return -ENOENT;
  case ERROR_COMMITMENT_LIMIT:
  case ERROR_NOT_ENOUGH_MEMORY:
  case ERROR_OUTOFMEMORY:
    return -ENOMEM;
  case ERROR_DIRECTORY:
    return -ENOTDIR;
  case ERROR_DISK_FULL:
  case ERROR_HANDLE_DISK_FULL:
    return -ENOSPC;
  case ERROR_FILE_TOO_LARGE:
    return -EFBIG;
  case ERROR_FILENAME_EXCED_RANGE:
    return -ENAMETOOLONG;
  case ERROR_INVALID_NAME:
    return -EILSEQ;
  case ERROR_WRITE_PROTECT:
    return -EROFS;
  default:
    return -EIO;
  }
}

} // namespace ppprofiler::rt::os
