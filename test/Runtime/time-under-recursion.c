// Under recursion, what a function calls stays below its real caller, and the time
// of an outer call after an inner one has returned is not the inner one's.
//
// RUN: for level in -O0 -O2; do %clang $level %s -o %t; %check --modes=profile %s %t; done
//
// EXPECT: path main;run;left;invoke;run = 3000
// EXPECT: path main;run;left;left;invoke;run = 3000
// EXPECT: path main;run;left;left;invoke;run;leaf = 3000
// EXPECT-LINUX: total_cpu_ns rounds = 200000000..
// EXPECT-LINUX: total_cpu_ns between = ..100000000

#include "TestProgram.h"

static volatile unsigned State;

LEAF(leaf)
ROW void run(void (*Code)(void)) { Code(); }
ROW void invoke(void) { run(leaf); }

ROW void left(void) {
  static int Depth;
  for (int I = 0; I < 3000; ++I)
    invoke();
  if (!Depth++)
    left();
}

void rounds(int Count);
ROW void between(void) { rounds(0); }

ROW void rounds(int Count) {
  if (Count)
    between();
  for (int I = 0; I < Count; ++I)
    State = State * 5 + 1;
}

ROW void outermost(void) { rounds(400); }

int main(void) {
  run(left);
  callForMs(outermost, 400);
}
