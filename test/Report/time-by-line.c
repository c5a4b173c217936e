// With line tables and the very binary at hand, annotate shows where a function's
// own time went.
//
// RUN: for flag in -g -gline-tables-only; do \
// RUN:   %clang -O2 $flag -Wl,--build-id %s -o program && PPPROFILER_FILE=run.ppp ./program && \
// RUN:   %ppprofiler annotate --function=churn run.ppp | FileCheck %s || exit; done
//
// RUN: %clang -O1 -g -Wl,--build-id %s -o program
// RUN: %ppprofiler annotate --function=churn --trust-source run.ppp | FileCheck %s --check-prefix=REBUILT
// REBUILT: Time is only that of calls: ./program is gone
// RUN: %clang -O2 -Wl,--build-id %s -o program && PPPROFILER_FILE=run.ppp ./program
// RUN: %ppprofiler annotate --function=churn run.ppp | FileCheck %s --check-prefix=BARE
// BARE: has no line tables

#include <time.h>

static volatile unsigned long Divisor = 7;
static volatile unsigned long Sink;

static inline unsigned long divided(unsigned long Value) {
  return Value / Divisor / Divisor / Divisor / Divisor;
}

__attribute__((noinline)) void churn(void) {
  while (clock() < CLOCKS_PER_SEC / 3)
    for (unsigned long I = 0; I < 100000; ++I)
      // CHECK: {{~[0-9]+ ms +}}[[#@LINE+1]] Sink
      Sink = divided(~I);
}

int main(void) { churn(); }
