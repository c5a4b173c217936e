// annotate shows where a function's own time went, at any level, with neither
// -g nor the binary.
//
// RUN: for level in optimized light; do \
// RUN:   %clang -O2 -mllvm -ppprofiler-level=$level %s -o program && \
// RUN:   PPPROFILER_FILE=run.ppp ./program && rm program && \
// RUN:   %ppprofiler annotate --function=churn --trust-source run.ppp | FileCheck %s || exit; done

#include <time.h>

static volatile unsigned long Divisor = 7;
static volatile unsigned long Sink;

__attribute__((noinline)) void churn(void) {
  while (clock() < CLOCKS_PER_SEC / 3)
    for (unsigned long I = 0; I < 100000; ++I)
      // CHECK: {{~([0-9]{3} m|[0-9.]+ )s [0-9, ]+ }}[[#@LINE+1]] Sink
      Sink = ~I / Divisor / Divisor / Divisor / Divisor;
}

int main(void) { churn(); }
