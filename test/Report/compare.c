// compare runs two commands and names the function that changed. The factor is
// so large that no load on the machine can hide it.
//
// RUN: %clang -O2 %s -o prog && mkdir scratch && export TMPDIR=$PWD/scratch
// RUN: %ppprofiler compare --together --max-time=20s './prog 40' './prog 0' | FileCheck %s
// CHECK:      The new command is {{[0-9.]+}}% +- {{[0-9.]+}}% faster.
// CHECK-NEXT: CPU time {{.*}} together on one core.
// CHECK:      change self time function
// CHECK-NEXT: digest
//
// RUN: env PPPROFILER_FILE=mine.ppp %ppprofiler compare --max-time=0 --format=json \
// RUN:   'echo old >> order; ./prog 0' 'echo new >> order; ./prog 0' > result
// RUN: %python -c 'import json; r = json.load(open("result")); \
// RUN:   assert r["ratio_low"] <= r["ratio"] <= r["ratio_high"] and len(r["rounds"]) == 2 and not r["tight"]'
// RUN: test "$(echo $(cat order))" = 'old new new old' && not test -e mine.ppp
//
// RUN: (%exits 2 %ppprofiler compare true 'echo no input >&2; exit 3' && \
// RUN:   %exits 2 %ppprofiler compare --together 'kill -9 $$' 'sleep 600' && \
// RUN:   %exits 2 %ppprofiler compare true 'kill $PPID; sleep 600' && \
// RUN:   %exits 2 %ppprofiler compare ./prog) | FileCheck --check-prefix=BAD %s
// BAD:      'echo no input >&2; exit 3' exited with status 3, and wrote:
// BAD-NEXT: no input
// BAD-NEXT: 'kill -9 $$' ended by signal 9
// BAD-NEXT: interrupted
// BAD-NEXT: name two commands
// RUN: rmdir scratch

#include <stdlib.h>

volatile unsigned long State;

__attribute__((noinline)) void digest(long Millions) {
  for (long I = 0; I < Millions * 1000000; ++I)
    State = State * State + 1;
}

int main(int Count, char **Arguments) { digest(atol(Arguments[1])); }
