// A function that is running keeps exact counts across a reset, a stop and a fork.
//
// RUN: for flags in -O0 -O2 '-O0 %light' '-O2 %light'; do \
// RUN:   %clang $flags %s -o %t && %check --modes=profile,off %s %t || exit; done
//
// EXPECT-LINUX: files = 2
// EXPECT: calls leaf = 23200
// EXPECT: site main>leaf = 23200
// EXPECT: site main>getpid = 23200
// EXPECT: iterations main = 23200
// EXPECT: warnings = 0

#include "TestProgram.h"

#include <ppprofiler.h>

LEAF(leaf)

static volatile int One = 1;

#define REPEAT(Times)                                                          \
  for (int I = (Times) * One; I > 0; --I) {                                    \
    leaf();                                                                    \
    getpid();                                                                  \
  }

int main(void) {
  REPEAT(5000)
  ppprofiler_reset();
  REPEAT(20000)
  ppprofiler_stop();
  REPEAT(7000)
  ppprofiler_start();
  REPEAT(3000)
#ifdef _WIN32
  int Status = 0;
  REPEAT(200)
#else
  pid_t Child = fork();
  if (Child == 0) {
    REPEAT(200)
    return 0;
  }
  int Status = -1;
  waitpid(Child, &Status, 0);
#endif
  ppprofiler_stop();
  REPEAT(900)
  return Status;
}
