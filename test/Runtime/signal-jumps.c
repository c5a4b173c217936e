// A timeout jumps out of its handler wherever the program is, which may be in
// the runtime. Recording goes on afterwards.
//
// Windows has no such signals.
// UNSUPPORTED: target-windows
// RUN: %clang -O2 %s -o %t && env PPPROFILER_TRACE_SIZE=all %check %s %t
//
// EXPECT: path main;withTimeout = 200
// EXPECT: path main;withTimeout;timedOut = 200
// EXPECT: calls onTimeout = 200
// EXPECT: path main;done = 1000

#include "TestProgram.h"

#include <setjmp.h>

static sigjmp_buf Timeout;

LEAF(tick)
LEAF(timedOut)
LEAF(done)

ROW void onTimeout(int Number) { siglongjmp(Timeout, 1); }

ROW void withTimeout(void) {
  if (!sigsetjmp(Timeout, 1)) {
    ualarm(100, 0);
    for (;;)
      tick();
  }
  timedOut();
}

int main(void) {
  onSignal(SIGALRM, onTimeout, 0);
  for (int I = 0; I < 200; ++I)
    withTimeout();
  for (int I = 0; I < 1000; ++I)
    done();
}
