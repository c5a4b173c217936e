// A task from clone(CLONE_VM) has its parent's thread-local variables. Its calls
// must not get into the parent's paths, nor cost the parent any.
//
// UNSUPPORTED: emulator
// RUN: for flags in -O0 -O2; do \
// RUN:   %clang $flags -Wl,-z,now %s -o %t; %check --modes=profile %s %t; done
//
// EXPECT: path main;host;hostLeaf = 500000
// EXPECT: path *host;*guestLeaf = 0

#define _GNU_SOURCE
#include "TestProgram.h"

#include <sched.h>

LEAF(guestLeaf)
LEAF(hostLeaf)

static volatile int HasRun, MustEnd;

ROW static int guest(void *Unused) {
  for (; !MustEnd; HasRun = 1)
    guestLeaf();
  return 0;
}

ROW static void host(void) {
  for (int I = 0; I < 100000; ++I)
    hostLeaf();
}

int main(void) {
  static _Alignas(16) char Stack[1 << 18];
  pid_t Guest = clone(guest, Stack + sizeof Stack, CLONE_VM | SIGCHLD, NULL);
  REQUIRE(Guest > 0);
  for (int Round = 0; Round < 5; ++Round) {
    for (HasRun = 0; !HasRun;)
      sched_yield();
    host();
  }
  MustEnd = 1;
  awaitSuccess(Guest);
}
