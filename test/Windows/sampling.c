// Samples divide the time of hot calls, on any thread, and end no wait early.
//
// RUN: for flags in %path_levels '-O2 %light'; do \
// RUN:   %clang $flags %s -o %t && %check --modes=profile %s %t || exit; done
// RUN: %t && %ppprofiler report | FileCheck %s
//
// EXPECT: self first = 200..
// EXPECT: self second = 200..
// EXPECT: self rare = 150..
// EXPECT: self neighbour = ..wall-700
// EXPECT: warnings = 0
//
// CHECK: ~{{.*}} second

#include "TestProgram.h"

static volatile unsigned State;

#define BUSY(Name)                                                             \
  ROW void Name(void) {                                                        \
    for (int I = 0; I < 400; ++I)                                              \
      State = State * 5 + 1;                                                   \
  }

BUSY(first)
BUSY(second)
LEAF(neighbour)

ROW void rare(int Waits) {
  if (!Waits)
    return;
  HANDLE Never = CreateEventA(NULL, FALSE, FALSE, NULL);
  ULONGLONG Start = GetTickCount64();
  REQUIRE(WaitForSingleObjectEx(Never, 250, TRUE) == WAIT_TIMEOUT);
  REQUIRE(GetTickCount64() - Start >= 230);
}

// Under Wine, asking for the processor's time would draw the samples to that call.
NO_ROW static void repeat(void (*Function)(void)) {
  for (ULONGLONG End = GetTickCount64() + 350; GetTickCount64() < End;)
    Function();
}

ROW void *worker(void *Unused) {
  repeat(second);
  return NULL;
}

int main(void) {
  repeat(first);
  pthread_join(startThread(worker, NULL), NULL);
  for (int I = 0; I < 100000; ++I) {
    rare(I == 90000);
    neighbour();
  }
}
