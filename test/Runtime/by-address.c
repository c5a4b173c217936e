// A sample's address tells inlined functions apart, however few instructions the
// slow one has, in a stripped program and with either source of samples.
//
// RUN: for level in '' '%light'; do \
// RUN:   %clang -O2 -s $level %s -o %t; \
// RUN:   %check --modes=profile %if perf-events || target-windows %{ --label=DENSE %} %s %t; \
// RUN:   env PPPROFILER_SAMPLING=timer %check --modes=profile %s %t; done
//
// So do the labels that a linker has kept, and those that it has made itself.
// RUN: %if lld %{ for flags in '-ffunction-sections -Wl,--gc-sections' -flto -flto=thin; do \
// RUN:   %clang -O2 -fuse-ld=lld $flags %light %s -o %t; %check --modes=profile %s %t; done %}
//
// On a busy machine, few of the kernel's ticks may find the thread running.
// EXPECT-LINUX: cpu slow = 20..
// EXPECT-LINUX: cpu quick = ..100
// EXPECT-LINUX: cpu both = ..100
// EXPECT-WINDOWS: self slow = 20..
// EXPECT-DENSE: self slow = 200..

#include "TestProgram.h"

static volatile unsigned long long State = 3;
static volatile int SlowRounds = 40;
static volatile int QuickRounds = 2;

__attribute__((always_inline)) static inline void slow(void) {
  for (int I = 0; I < SlowRounds; ++I)
    State = (State << 40) / (State | 5);
}

__attribute__((always_inline)) static inline void quick(void) {
  for (int I = 0; I < QuickRounds; ++I)
    State = State * 5 + I * 3 + (State >> 7) + (State << 3);
}

ROW void both(void) {
  slow();
  quick();
}

int main(void) { callForMs(both, 400); }
