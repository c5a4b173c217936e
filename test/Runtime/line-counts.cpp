// Lines are counted exactly, however control leaves a function. Each marked line
// also counts itself, and the program prints those counts.
//
// DEFINE: %{compare} = %python %S/Inputs/compare_lines.py %ppprofiler %s
// For AArch64, the optimiser merges some of the lines, which then have no count.
// RUN: for flags in -O0 '-O0 %light' %if !target-aarch64 %{-O2 '-O2 %light'%}; do \
// RUN:   %clangxx $flags %s -o %t; \
// RUN:   rm -f *.ppp; %t > counted; %{compare} counted; done

#include "TestProgram.h"

#include <setjmp.h>

static volatile long Runs[200];
static volatile int One = 1;
static jmp_buf Out;

/// The optimiser neither copies nor merges such a call, as either would change
/// what its line's count means.
template <int Line> __attribute__((noinline, noduplicate)) static void note() {
  Runs[Line] = Runs[Line] + 1;
}
#define HERE note<__LINE__>()

ROW static void leave(int Round) {
  if (Round % 7 == 0) {
    HERE;
    throw Round;
  }
  if (Round % 11 == 0) {
    HERE;
    longjmp(Out, 1);
  }
  HERE;
}

static inline void choose(int Round) {
  // The loop gives an inlined copy a row.
  for (int Left = One; Left > 0; --Left)
    HERE;
  switch (Round % 5) {
  case 0:
    HERE;
    [[fallthrough]];
  case 1:
    HERE;
    break;
  case 3:
    HERE;
    leave(Round);
    HERE;
    break;
  case 7:
    HERE;
    break;
  default:
    if (Round & 8)
      HERE;
  }
}

ROW static void tangle(int Round) {
  if (Round & One)
    goto Second;
First:
  HERE;
Second:
  HERE;
  if ((Round /= 3) > 0)
    goto First;
}

ROW static void attempt(int Round) {
  try {
    HERE;
    choose(Round);
    HERE;
  } catch (int) {
    HERE;
  }
  tangle(Round);
}

static void print() {
  for (int Line = 0; Line < 200; ++Line)
    if (Runs[Line])
      printf("%d %ld\n", Line, Runs[Line]);
}

ROW static void finish(int Round) {
  if (Round == 1000 * One)
    exit(0);
  HERE;
}

int main() {
  atexit(print);
  for (volatile int Round = 0;; Round = Round + 1) {
    if (!setjmp(Out))
      attempt(Round);
    else
      HERE;
    finish(Round);
    HERE;
  }
}
