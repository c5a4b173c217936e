// A minimum duration drops short calls, so the start of a run still fits in a
// small trace. Long calls keep their callers.
//
// RUN: %clang -O2 %s -o %t
// RUN: env PPPROFILER_TRACE_SIZE=1M PPPROFILER_TRACE_MIN_DURATION=2ms %check --modes=trace %s %t
//
// EXPECT: path main;batch;nap = 3
// EXPECT: total nap = 30..
// EXPECT: calls tick = ..2000
// EXPECT: calls wrapper = ..2000

#include "TestProgram.h"

LEAF(tick)
ROW void wrapper(void) { tick(); }
ROW void nap(void) { sleepMs(11); }

ROW void batch(void) {
  nap();
  for (int I = 0; I < 200000; ++I)
    wrapper();
}

int main(void) {
  for (int I = 0; I < 3; ++I)
    batch();
}
