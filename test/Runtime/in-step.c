// A function that never runs on the kernel's tick still gets its time.
//
// It takes perf events, which no emulator has.
// UNSUPPORTED: emulator
// RUN: %clang -O2 %s -o %t && %check --modes=profile %s %t
// RUN: %clang -O2 %light %s -o %t && %check --modes=profile %s %t
//
// EXPECT: cpu first = 40..
// EXPECT: cpu second = 40..

#include "TestProgram.h"

static volatile unsigned State;

#define BUSY(Name)                                                             \
  ROW void Name(void) {                                                        \
    for (int I = 0; I < 200; ++I)                                              \
      State = State * 5 + 1;                                                   \
  }
BUSY(first)
BUSY(second)

NO_ROW static long nowNs(clockid_t Clock) {
  struct timespec Now;
  clock_gettime(Clock, &Now);
  return Now.tv_sec * 1000000000 + Now.tv_nsec;
}

ROW void frame(long Start, long Period) {
  while (nowNs(CLOCK_MONOTONIC) < Start + Period / 2)
    for (int I = 0; I < 20; ++I)
      first();
  while (nowNs(CLOCK_MONOTONIC) < Start + Period)
    for (int I = 0; I < 20; ++I)
      second();
}

int main(void) {
  struct timespec Tick;
  clock_getres(CLOCK_MONOTONIC_COARSE, &Tick);
  long Period = Tick.tv_nsec;
  while (cpuMs() < 900)
    frame((nowNs(CLOCK_MONOTONIC) - Period / 4) / Period * Period + Period / 4,
          Period);
}
