#include "Suspension.h"

#include "PeImage.h"

#include <winternl.h>

namespace ppprofiler::rt::os {

using CountChange = DWORD(WINAPI *)(HANDLE);

/// Shared by the program's calls, and exclusive for a sample.
static SRWLOCK CountsLock = SRWLOCK_INIT;
/// The runtime's own import table is redirected with its module's. The compiler
/// takes that table for constant, and would read it in the place of these.
static volatile CountChange SystemsSuspend;
static volatile CountChange SystemsResume;
static bool HasSeenAllModules;

/// The ids of threads that are suspending themselves. They would keep the lock
/// until they are resumed, and so stop all samples.
static DWORD Sleepers[256];

static DWORD *findSleeper(DWORD Id, DWORD Replacement) {
  for (DWORD &Each : Sleepers)
    if (DWORD Expected = Id;
        __atomic_load_n(&Each, __ATOMIC_RELAXED) == Id &&
        __atomic_compare_exchange_n(&Each, &Expected, Replacement, false,
                                    __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
      return &Each;
  return nullptr;
}

static DWORD changeCount(CountChange Change, HANDLE Thread) {
  // ExitProcess may have ended the sampler while it had the lock.
  if (isLastThread())
    return Change(Thread);
  DWORD Error = GetLastError();
  bool Sleeps =
      Change == SystemsSuspend && GetThreadId(Thread) == GetCurrentThreadId();
  SetLastError(Error);
  AcquireSRWLockShared(&CountsLock);
  DWORD *Place = Sleeps ? findSleeper(0, GetCurrentThreadId()) : nullptr;
  if (Place)
    ReleaseSRWLockShared(&CountsLock);
  DWORD Count = Change(Thread);
  if (Place)
    __atomic_store_n(Place, 0, __ATOMIC_RELEASE);
  else
    ReleaseSRWLockShared(&CountsLock);
  return Count;
}

static DWORD WINAPI suspendForProgram(HANDLE Thread) {
  return changeCount(SystemsSuspend, Thread);
}

static DWORD WINAPI resumeForProgram(HANDLE Thread) {
  return changeCount(SystemsResume, Thread);
}

static void hookImportsOf(PeImage Image) {
  const IMAGE_DATA_DIRECTORY &Table =
      Image.headers().OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
  auto *Slots = pointerAt<CountChange>(Image.Base + Table.VirtualAddress);
  for (size_t I = 0; I < Table.Size / sizeof(*Slots); ++I) {
    CountChange Hook = Slots[I] == SystemsSuspend  ? suspendForProgram
                       : Slots[I] == SystemsResume ? resumeForProgram
                                                   : nullptr;
    MEMORY_BASIC_INFORMATION Page;
    if (!Hook || !VirtualQuery(&Slots[I], &Page, sizeof(Page)))
      continue;
    // Other threads may be running code on the same page.
    constexpr DWORD AnyCode =
        PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
    DWORD Old = 0;
    if (!VirtualProtect(&Slots[I], sizeof(*Slots),
                        Page.Protect & AnyCode ? PAGE_EXECUTE_READWRITE
                                               : PAGE_READWRITE,
                        &Old))
      continue;
    __atomic_store_n(&Slots[I], Hook, __ATOMIC_RELEASE);
    VirtualProtect(&Slots[I], sizeof(*Slots), Old, &Old);
  }
}

static void NTAPI noteLoadedModule(ULONG, const void *, void *) {
  __atomic_store_n(&HasSeenAllModules, false, __ATOMIC_RELAXED);
}

void hookSuspensionCalls() {
  if (!SystemsSuspend) {
    SystemsSuspend = SuspendThread;
    SystemsResume = ResumeThread;
    void *Registration = nullptr;
    Native.WatchModules(0, noteLoadedModule, nullptr, &Registration);
  }
  // A DllMain may take long, so the lock is only tried.
  constexpr ULONG OnlyTry = 2;
  constexpr ULONG Taken = 1;
  ULONG Outcome = 0;
  uintptr_t Cookie = 0;
  if (__atomic_load_n(&HasSeenAllModules, __ATOMIC_RELAXED) ||
      Native.LockLoader(OnlyTry, &Outcome, &Cookie) < 0 || Outcome != Taken)
    return;
  HasSeenAllModules = true;
  LIST_ENTRY &All =
      NtCurrentTeb()->ProcessEnvironmentBlock->Ldr->InMemoryOrderModuleList;
  for (LIST_ENTRY *Each = All.Flink; Each != &All; Each = Each->Flink)
    hookImportsOf({addressOf(
        CONTAINING_RECORD(Each, LDR_DATA_TABLE_ENTRY, InMemoryOrderLinks)
            ->DllBase)});
  Native.UnlockLoader(0, Cookie);
}

Suspension::Suspension(HANDLE Thread) {
  DWORD Id = GetThreadId(Thread);
  if (!TryAcquireSRWLockExclusive(&CountsLock))
    return;
  if (!findSleeper(Id, Id) && SystemsSuspend(Thread) != static_cast<DWORD>(-1))
    Suspended = Thread;
  else
    ReleaseSRWLockExclusive(&CountsLock);
}

Suspension::~Suspension() {
  if (!Suspended)
    return;
  SystemsResume(Suspended);
  ReleaseSRWLockExclusive(&CountsLock);
}

} // namespace ppprofiler::rt::os
