// Under -fsjlj-exceptions a landing pad needs a library that the system lacks, so
// a function that has none gets none.
//
// REQUIRES: target-x86_64
// RUN: for flags in -O0 -O2 '-O2 %light' '-O2 %source_level' '-O2 -flto -fuse-ld=lld'; do \
// RUN:   %clangxx -fsjlj-exceptions $flags %s -o %t; \
// RUN:   %check --modes=profile %s %t; \
// RUN: done
//
// A function that has a pad of its own keeps it, and its personality.
// RUN: %clangxx -fsjlj-exceptions -O2 -DCATCHES -c %s -o %t.o
// RUN: llvm-nm %t.o | FileCheck %s --implicit-check-not=personality
// CHECK: U __gxx_personality_sj0
//
// EXPECT: calls passing = 10
// EXPECT: calls mayThrow = 10

#include "TestProgram.h"

ROW void mayThrow(int Value) {
  if (Value < 0)
    throw Value;
}

ROW void passing(int Value) { mayThrow(Value); }

#ifdef CATCHES
int catching(int Value) {
  try {
    passing(Value);
  } catch (int Thrown) {
    return Thrown;
  }
  passing(1);
  return 0;
}
#endif

int main(int Argc, char **) {
  for (int I = 0; I < 10; ++I)
    passing(I * Argc);
}
