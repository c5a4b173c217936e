// Regions in recursion, in a chain of tail calls, and left open by a function
// that is inlined.
//
// RUN: %clang -O2 %s -o %t && %check --modes=profile,trace,off %s %t
//
// EXPECT: total left = 120..
// EXPECT: total right = 120..
// EXPECT: calls hop = 600000
// EXPECT: path main;leaveOpen;open = 3
// EXPECT: path main;after = 3

#include "TestProgram.h"

#include <ppprofiler.h>

LEAF(after)

ROW void walk(int Depth) {
  if (Depth == 0) {
    sleepMs(20);
    return;
  }
  ppprofiler_region_begin("left");
  walk(Depth - 1);
  ppprofiler_region_end();
  ppprofiler_region_begin("right");
  walk(Depth - 1);
  ppprofiler_region_end();
}

void pong(int Left);

__attribute__((noinline)) void ping(int Left) {
  ppprofiler_region_begin("hop");
  ppprofiler_region_end();
  pong(Left - 1);
}

__attribute__((noinline)) void pong(int Left) {
  if (Left)
    ping(Left);
}

static void leaveOpen(void) { ppprofiler_region_begin("open"); }

int main(void) {
  walk(3);
  ping(600000);
  for (int I = 0; I < 3; ++I) {
    leaveOpen();
    after();
  }
  EFFECT();
}
