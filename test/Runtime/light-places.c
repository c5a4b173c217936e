// At the light level, each inlined function has its own waits, and a function
// keeps its time when the back end cuts it into parts.
//
// RUN: for flags in '' %if target-x86_64 %{ -fbasic-block-sections=all %}; do \
// RUN:   %clang -O2 $flags %light %s -o %t && %check --modes=profile %s %t || exit; done
//
// EXPECT-LINUX: wait longNap = 140..
// EXPECT-LINUX: wait shortNaps = 40..
// EXPECT-LINUX: cpu step = 80..
// EXPECT-WINDOWS: total main = 400..
// EXPECT-WINDOWS: self step = 40..
//
// The call that waited has the time too.
// RUN: %clang -O2 %light %s -o %t && PPPROFILER_FILE=run.ppp %t
// RUN: %if !target-windows %{ %ppprofiler threads run.ppp | FileCheck %s %}
// CHECK: longNap > usleep

#include "TestProgram.h"

static volatile unsigned State;
static volatile int Rounds = 1;

ROW void step(void) {
  for (int I = 0; I < 1000; ++I)
    State = State * 5 + 1;
}

// Their loops give them rows.
__attribute__((always_inline)) static inline void longNap(void) {
  for (int I = 0; I < Rounds; ++I)
    usleep(300000);
}

__attribute__((always_inline)) static inline void shortNaps(void) {
  for (int I = 0; I < 5 * Rounds; ++I)
    usleep(12000);
}

int main(void) {
  longNap();
  shortNaps();
  while (cpuMs() < 200)
    for (int I = 0; I < 100; ++I)
      step();
}
