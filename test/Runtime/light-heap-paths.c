// At the light level, each allocation gets the path that the default level
// gives it: in branching and deep recursion, below frames that are large or
// vary in size, and in a library's callback.
//
// UNSUPPORTED: target-windows
// RUN: export PPPROFILER_HEAP=on
// RUN: for flags in -O2 '-O1 -fno-omit-frame-pointer'; do \
// RUN:   %clang $flags %s -o paths && PPPROFILER_FILE=paths.ppp ./paths && \
// RUN:   %clang $flags %light %s -o flat && PPPROFILER_FILE=flat.ppp ./flat && \
// RUN:   for run in paths flat; do \
// RUN:     %ppprofiler export --format=folded --metric=allocations $run.ppp | sort > $run.txt; \
// RUN:   done && diff paths.txt flat.txt && FileCheck %s < flat.txt || exit; done
//
// CHECK-DAG: main;large;take 300{{$}}
// CHECK-DAG: main;varying;take 300{{$}}
// CHECK-DAG: main;sort;compare;take

#include "TestProgram.h"

void *volatile Kept;

ROW void take(void) {
  Kept = malloc(8);
  free(Kept);
}

ROW void left(int Depth);

ROW void right(int Depth) {
  take();
  if (Depth)
    left(Depth - 1);
}

ROW void left(int Depth) {
  take();
  if (Depth) {
    left(Depth - 1);
    right(Depth - 1);
    left(Depth / 2);
  }
}

ROW void deep(int Depth) {
  if (Depth)
    deep(Depth - 1);
  take();
}

ROW void large(void) {
  char Buffer[1 << 20];
  Kept = Buffer;
  take();
}

/// Its buffer lies over the return addresses that the last recursion has left.
ROW void varying(int Size) {
  Kept = __builtin_alloca(Size);
  take();
}

ROW int compare(const void *Left, const void *Right) {
  take();
  return *(const int *)Left - *(const int *)Right;
}

ROW void sort(void) {
  int Numbers[200];
  for (int I = 0; I < 200; ++I)
    Numbers[I] = I * 37 % 200;
  qsort(Numbers, 200, sizeof(int), compare);
}

int main(void) {
  left(12);
  deep(600);
  sort();
  for (int I = 0; I < 300; ++I) {
    deep(I % 20);
    varying(16 * (I % 23));
    large();
  }
  Kept = NULL;
}
