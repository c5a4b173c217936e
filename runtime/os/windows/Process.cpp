#include "os/Process.h"

#include "Names.h"

namespace ppprofiler::rt::os {

static int FirstThread;

// A library that is loaded later takes its loader for the main thread.
void initialize(bool) { FirstThread = static_cast<int>(GetCurrentThreadId()); }

int mainThreadId(int) { return FirstThread; }

// An elevated program does not get its starter's environment.
bool isPrivileged() { return false; }

/// Without its suffix, so that a profile has the name that it has elsewhere.
Bytes programPath() {
  static char Buffer[LongestPath];
  Bytes Path = pathOfModule(nullptr, Buffer);
  if (Path.endsWith(".exe") || Path.endsWith(".EXE"))
    Path.Size -= 4;
  return Path;
}

Bytes hostName() {
  static char Buffer[256];
  wchar_t Wide[sizeof(Buffer)];
  DWORD Length = sizeof(Buffer);
  bool IsKnown = GetComputerNameExW(ComputerNameDnsHostname, Wide, &Length);
  return narrow(Wide, IsKnown ? Length : 0, Buffer, sizeof(Buffer));
}

int processId() { return static_cast<int>(GetCurrentProcessId()); }

int parentProcessId() {
  // PROCESS_BASIC_INFORMATION ends with it.
  constexpr int BasicInformation = 0;
  uintptr_t Words[6];
  return Native.QueryProcess(GetCurrentProcess(), BasicInformation, Words,
                             sizeof(Words), nullptr) < 0
             ? 0
             : static_cast<int>(Words[5]);
}

// A reader takes processes of one group for one launch, and here each is alone.
int processGroupId() { return processId(); }

bool processExists(int Pid) {
  OwnedHandle Process(OpenProcess(SYNCHRONIZE, FALSE, Pid));
  return Process ? WaitForSingleObject(Process, 0) == WAIT_TIMEOUT
                 : GetLastError() == ERROR_ACCESS_DENIED;
}

uint64_t addressSpaceLimit() { return UINT64_MAX; }
uint64_t lockedMemoryLimit() { return UINT64_MAX; }

// No filter of Windows makes a call of kernel32 fatal.
void enterSandbox() {}
bool isSandboxed() { return false; }

} // namespace ppprofiler::rt::os
