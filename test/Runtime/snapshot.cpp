// A snapshot holds the calls so far, while another thread keeps calling. A
// scoped region ends when an exception leaves it.
//
// RUN: %clangxx -O2 %s -o %t && %check --modes=profile,trace %s %t $PWD/early.ppp
// RUN: %ppprofiler export --format=folded --metric=calls early.ppp | FileCheck %s --implicit-check-not=late
// CHECK: main;load;parsing;fail() 3
// RUN: g++ -DPLAIN -Wall -Wextra -Werror -I%root/runtime/include %s -o %t && %t other.ppp && test ! -e other.ppp
//
// EXPECT: path main;load;parsing;fail = 3
// EXPECT: path main;load;late = 0
// EXPECT: path main;late = 1

#include "TestProgram.h"

#include <atomic>
#include <ppprofiler.h>

static std::atomic<bool> Stop;

LEAF(tick)
LEAF(late)
ROW void fail() { throw 1; }

extern "C" ROW void load() {
  try {
    const ppprofiler::Region Parsing("parsing");
    fail();
  } catch (int) {
    EFFECT();
  }
}

ROW void *busy(void *) {
  for (int I = 0; I < 500000 && !Stop; ++I)
    tick();
  return nullptr;
}

int main(int, char **Argv) {
  const pthread_t Busy = startThread(busy, nullptr);
  for (int I = 0; I < 3; ++I)
    load();
  const int Saved = ppprofiler_snapshot(Argv[1]);
  const int Refused = ppprofiler_snapshot("/no/such/directory/p.ppp");
#ifndef PLAIN
  REQUIRE(Saved == 0 && Refused != 0);
#else
  REQUIRE(Saved == Refused);
#endif
  late();
  Stop = true;
  pthread_join(Busy, nullptr);
}
