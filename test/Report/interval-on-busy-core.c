// Time without a core is spread over the functions that ran between the two
// snapshots, and none goes to a function that ran only before them.
//
// RUN: %clang -O2 -pthread -I%S/../Inputs %s -o program && ./program
// RUN: %ppprofiler diff first.ppp second.ppp --min-percent=0 --limit=99 | \
// RUN:   FileCheck --implicit-check-not=startUp %s
// CHECK: Between the two snapshots
// CHECK: serve
//
// It is no error to ask for such a function.
// RUN: %ppprofiler diff first.ppp second.ppp --focus=startUp

#define _GNU_SOURCE
#include "TestProgram.h"

#include <ppprofiler.h>

static volatile unsigned Sink;

static void spin(void) {
  for (int Step = 0; Step < 30000000; ++Step)
    ++Sink;
}

ROW void startUp(void) { spin(); }

ROW void *serve(void *Unused) {
  spin();
  return Unused;
}

int main(void) {
  stayOnThisCore();
  startUp();
  ppprofiler_snapshot("first.ppp");
  pthread_t Rival = startThread(serve, NULL);
  serve(NULL);
  pthread_join(Rival, NULL);
  ppprofiler_snapshot("second.ppp");
}
