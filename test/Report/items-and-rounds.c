// A region with items, and a loop that reads a clock, are judged by one item or
// round. The arguments are the kind of loop, its rounds, and the cost of one.
//
// RUN: record() { PPPROFILER_FILE=$1.ppp ./prog "${@:2}"; }
// RUN: gate() { %exits $1 %ppprofiler diff $2.ppp $3.ppp --fail-on 'work>10%' "${@:4}"; }
// RUN: for level in optimized light; do \
// RUN:   %clang -O2 -mllvm -ppprofiler-level=$level %s -o prog && \
// RUN:   for kind in clock batch each; do \
// RUN:     record base $kind 900 100 && record more $kind 2700 100 && record slow $kind 300 300 && \
// RUN:     gate 0 base more && gate 0 more base && gate 1 base slow > view && grep handle view || exit; \
// RUN:   done && FileCheck %s < view || exit; \
// RUN: done
// CHECK:      Work left out of the comparison: {{[0-9,]+}} in the base and 0 now. It is from the extra iterations or items
// CHECK:      request: work per item
// CHECK-NEXT: handle, items-and-rounds.c:{{[0-9]+}}: iterations 100 -> 300
//
// Any other loop may not go round more often.
// RUN: record base plain 900 100 && record more plain 2700 100 && gate 1 base more
//
// Dividing the counts of the light level changes none of them.
// RUN: record base each 900 100
// RUN: %ppprofiler report --format=csv base.ppp | grep '^"handle",.*,900,'
//
// A process that CTest has named is a test.
// RUN: mkdir old new
// RUN: named() { PPPROFILER_TEST=$2 PPPROFILER_DIR=$1 ./prog plain 100 $3; }
// RUN: named old parse 100 && named old print 100 && named old gone 100
// RUN: named new parse 100 && named new print 200 && named new added 9000
// RUN: %exits 1 %ppprofiler diff old new --fail-on 'work>10%' --format=json | %verdicts \
// RUN:   | FileCheck --check-prefix=NAMED %s
// NAMED:      added: new
// NAMED-NEXT: gone: removed
// NAMED-NEXT: parse: pass
// NAMED-NEXT: print: fail

#include <ppprofiler.h>
#include <stdlib.h>
#include <time.h>

volatile int Sink;

__attribute__((noinline)) void handle(int Cost) {
#pragma nounroll
  for (int I = 0; I < Cost; ++I)
    Sink = I;
}

int main(int Count, char **Arguments) {
  char Kind = Arguments[1][0];
  int Rounds = atoi(Arguments[2]), Cost = atoi(Arguments[3]);
  if (Kind == 'b')
    ppprofiler_region_begin("request");
  for (int Round = 0; Round < Rounds; ++Round) {
    if (Kind == 'c')
      Sink = time(NULL);
    if (Kind == 'e')
      ppprofiler_region_begin("request");
    handle(Cost);
    if (Kind == 'e') {
      ppprofiler_region_items(1);
      ppprofiler_region_end();
    }
  }
  if (Kind == 'b') {
    ppprofiler_region_items(Rounds);
    ppprofiler_region_end();
  }
}
