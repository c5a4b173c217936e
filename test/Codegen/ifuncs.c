// A resolver runs before relocation and thread-local storage are ready, here
// through a function pointer and an inlined loop. Its helper is counted later.
//
// Windows has no ifuncs.
// UNSUPPORTED: target-windows
// RUN: %clang -O0 %s -o %t && %check %s %t
// RUN: %clang -O2 -static %s -o %t && %check %s %t
// RUN: %clang -O2 -static-pie %source_level %s -o %t && %check %s %t
// RUN: %clang -O2 -no-pie -fuse-ld=lld -Wl,-z,now %s -o %t && %check %s %t
// RUN: %clang -O2 -fPIC -shared %s -o %t.so
// RUN: %clang %t.so -o %t && %check %s %t
// RUN: gcc %t.so -o %t && %check %s env LD_BIND_NOW=1 %t
//
// EXPECT: path main;chosen = 5
// EXPECT: path main;score = 1
// EXPECT: calls cloned* = 5
// EXPECT: rows rejected = 0

#include "TestProgram.h"

static volatile int Features = 3;

ROW static int score(int Feature) { return Feature * Features; }
ROW static int chosen(void) { return Features; }
ROW static int rejected(void) { return -1; }

static int bestScore(void) {
  int (*volatile Scorer)(int) = score;
  int Best = 0;
  for (int I = 0; I < Features; ++I)
    Best += Scorer(I);
  return Best;
}

static int (*choose(void))(void) { return bestScore() ? chosen : rejected; }

static int selected(void) __attribute__((ifunc("choose")));

#ifdef __aarch64__
// Its clones need compiler-rt.
#define CLONED ROW
#else
#define CLONED __attribute__((target_clones("sse4.2", "default")))
#endif

CLONED static int cloned(int X) { return X + Features; }

int main(void) {
  for (int I = 0; I < 5; ++I)
    REQUIRE(cloned(selected()) == 6);
  REQUIRE(score(2) == 6);
}
