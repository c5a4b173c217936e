// Threads of Win32, of the C library and of the system's pool are counted
// however they end, and the sampler neither keeps the process alive nor changes
// its exit code.
//
// RUN: for flags in %path_levels; do \
// RUN:   %clang $flags %s -o %t && %check --status=7 --label=PATHS %s %t || exit; done
// RUN: %clang -O2 %light %s -o %t && %check --status=7 --modes=profile,off %s %t
// RUN: not %t && %ppprofiler threads | FileCheck %s
//
// EXPECT-PATHS: path returns;work;tick = 20000
// EXPECT-PATHS: path exits;work;tick = 5000
// EXPECT-PATHS: path ofLibrary;work;tick = 5000
// EXPECT-PATHS: path pooled;work;tick = 40000
// EXPECT-PATHS: path terminated;work;tick = 5000
// EXPECT-PATHS: path last;work;tick = 5000
// EXPECT: calls tick = 80000
// EXPECT: files = 1
// EXPECT: warnings = 0
//
// CHECK: Zoë

#include "TestProgram.h"

#include <process.h>

static HANDLE Done;

LEAF(tick)

ROW void work(void) {
  for (int I = 0; I < 5000; ++I)
    tick();
}

ROW DWORD WINAPI returns(void *Unused) {
  work();
  return 0;
}

ROW DWORD WINAPI exits(void *Unused) {
  work();
  ExitThread(0);
}

ROW unsigned ofLibrary(void *Unused) {
  HRESULT (*Describe)(HANDLE, PCWSTR) = (void *)GetProcAddress(
      GetModuleHandleA("kernelbase"), "SetThreadDescription");
  REQUIRE(SUCCEEDED(Describe(GetCurrentThread(), L"Zoë")));
  work();
  return 0;
}

ROW void pooled(PTP_CALLBACK_INSTANCE Instance, void *Unused) {
  work();
  ReleaseSemaphore(Done, 1, NULL);
}

ROW DWORD WINAPI terminated(void *Unused) {
  work();
  return SignalObjectAndWait(Done, GetCurrentThread(), INFINITE, FALSE);
}

ROW DWORD WINAPI last(void *Main) {
  WaitForSingleObject(Main, INFINITE);
  work();
  Sleep(30);
  return 7;
}

NO_ROW static HANDLE start(LPTHREAD_START_ROUTINE Body, void *Argument) {
  return CreateThread(NULL, 0, Body, Argument, 0, NULL);
}

int main(void) {
  Done = CreateSemaphoreA(NULL, 0, 100, NULL);
  HANDLE Threads[6] = {
      start(exits, NULL),
      (HANDLE)_beginthreadex(NULL, 0, ofLibrary, NULL, 0, NULL)};
  for (int I = 2; I < 6; ++I)
    Threads[I] = start(returns, NULL);
  WaitForMultipleObjects(6, Threads, TRUE, INFINITE);

  // The default pool's threads would outlive all others.
  TP_CALLBACK_ENVIRON Own = {.Version = 1, .Pool = CreateThreadpool(NULL)};
  for (int I = 0; I < 8; ++I)
    REQUIRE(TrySubmitThreadpoolCallback(pooled, NULL, &Own));
  for (int I = 0; I < 8; ++I)
    WaitForSingleObject(Done, INFINITE);
  CloseThreadpool(Own.Pool);

  HANDLE Victim = start(terminated, NULL);
  WaitForSingleObject(Done, INFINITE);
  TerminateThread(Victim, 0);
  WaitForSingleObject(Victim, INFINITE);

  start(last, OpenThread(SYNCHRONIZE, FALSE, GetCurrentThreadId()));
  ExitThread(0);
}
