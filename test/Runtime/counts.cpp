// Sites, loops and allocations are counted exactly at every level, through an
// exception, a jump and a run that is killed.
//
// RUN: for flags in -O0 -O2 -Os '-O2 %source_level' '-O0 %light' '-O2 %light' '-O2 -flto -fuse-ld=lld %light'; do \
// RUN:   %clangxx $flags %s -o %t && %check --modes=profile,off --status=137 %s %t || exit; done
//
// EXPECT: iterations sum = 300000
// EXPECT: iterations search = 70300
// EXPECT: iterations untilThrown = 5000
// EXPECT: iterations untilJump = 700
// EXPECT: allocations grow = 6000
// EXPECT: allocated_bytes grow = 4618500
// EXPECT: library_calls grow = 12000
// EXPECT: site grow>malloc = 3000
// EXPECT: site untilThrown>step = 5000
// EXPECT: calls after = 4900
// EXPECT: site dispatch>first = 1000
// EXPECT: site dispatch>sixth = 6000
// EXPECT: site dispatch>* = 21000
// EXPECT: calls third = 3000

#include "TestProgram.h"

#include <setjmp.h>

#define KEEP(Pointer) __asm__ volatile("" : : "r"(Pointer) : "memory")

extern "C" {

int Numbers[1000];
volatile int Hundred = 100;
static jmp_buf Back;

ROW int sum(int Count) {
  int Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += Numbers[I];
  return Sum;
}

ROW int search(int Count) {
  for (int I = 0; I < Count; ++I)
    if (Numbers[I])
      return I;
  return -1;
}

ROW void step(int Index) {
  if (Index == 49)
    throw Index;
}

LEAF(after)

ROW void untilThrown(int Count) {
  for (int I = 0; I < Count; ++I) {
    step(I);
    after();
  }
}

ROW void leap(int Index) {
  if (Index == 6)
    longjmp(Back, 1);
}

ROW void untilJump(int Count) {
  for (int I = 0; I < Count; ++I)
    leap(I);
}

ROW void grow(size_t Size) {
  void *Sized = malloc(Size);
  KEEP(Sized);
  free(Sized);
  void *Fixed = calloc(5, 8);
  KEEP(Fixed);
  free(Fixed);
}

LEAF(first)
LEAF(second)
LEAF(third)
LEAF(fourth)
LEAF(fifth)
LEAF(sixth)
void (*volatile Targets[])() = {first, second, third, fourth, fifth, sixth};

ROW void dispatch(int Index) { Targets[Index](); }

} // extern "C"

int main() {
  Numbers[702] = 1;
  for (volatile int Round = 0; Round < 100; Round = Round + 1) {
    KEEP(search(10 * Hundred));
    try {
      untilThrown(Hundred);
    } catch (int) { // NOLINT(bugprone-empty-catch)
    }
    if (!setjmp(Back))
      untilJump(Hundred);
  }
  for (int I = 0; I < 3000; ++I) {
    KEEP(sum(Hundred));
    grow(I);
  }
  for (int Round = 0; Round < 1000; ++Round)
    for (int Index = 0; Index < 6; ++Index)
      for (int Times = 0; Times <= Index; ++Times)
        dispatch(Index);
  raise(SIGKILL);
}
