// A long trace that is still being written is read from a copy on disk, which
// has every call and leaves no file behind.
//
// RUN: %clang -O2 %s -o server && mkdir tmp
// RUN: env PPPROFILER_MODE=trace PPPROFILER_TRACE_SIZE=all ./server \
// RUN:   'TMPDIR=tmp %ppprofiler report; TMPDIR=none %ppprofiler report 2>&1' | FileCheck %s
// RUN: rmdir tmp
//
// CHECK: (still running
// CHECK: 500,000 {{.*}} step
// CHECK: cannot copy it to none: No such file or directory; set TMPDIR

#include <stdlib.h>

static volatile unsigned Sink;

__attribute__((noinline)) static void step(void) { ++Sink; }

int main(int Argc, char **Argv) {
  for (int Call = 0; Call < 500000; ++Call)
    step();
  return Argc < 2 || system(Argv[1]) == -1;
}
