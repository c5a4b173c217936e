// An exception that nobody catches ends the program without unwinding, as it
// does with no probes.
//
// RUN: %clangxx -O0 %s -o %t && %check --status=7 --modes=profile,trace,off %s %t
// RUN: %clangxx -O2 %s -o %t && %check --status=7 --modes=profile,trace,off %s %t
//
// EXPECT: path main;holder;fail;giveUp = 1
// EXPECT: rows Guard::~Guard = 0

#include "TestProgram.h"

#include <exception>

struct Guard {
  ROW ~Guard() { _exit(1); }
};

ROW void giveUp() { _exit(7); }
ROW void fail() { throw 1; }

ROW void holder() {
  const Guard Local;
  fail();
}

int main() {
  std::set_terminate(giveUp);
  holder();
}
