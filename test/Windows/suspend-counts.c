// A program that suspends its own threads never sees the sampler's count.
//
// RUN: %clang -O2 %s -o %t
// RUN: env PPPROFILER_SAMPLING=2000 %check --modes=profile %s %t
//
// EXPECT: calls step = 1..

#include "TestProgram.h"

#include <windows.h>

static volatile int IsDone;

LEAF(step)

ROW DWORD WINAPI work(void *Unused) {
  do
    step();
  while (!IsDone);
  return SuspendThread(GetCurrentThread());
}

int main(void) {
  HANDLE Worker = CreateThread(NULL, 0, work, NULL, 0, NULL);
  for (DWORD Start = GetTickCount(); GetTickCount() - Start < 1500;) {
    REQUIRE(ResumeThread(Worker) == 0);
    REQUIRE(SuspendThread(Worker) == 0);
    REQUIRE(ResumeThread(Worker) == 1);
  }
  IsDone = 1;
  while (ResumeThread(Worker) == 0)
    Sleep(1);
  DWORD Count = 1;
  WaitForSingleObject(Worker, INFINITE);
  REQUIRE(GetExitCodeThread(Worker, &Count) && Count == 0);
}
