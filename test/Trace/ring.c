// A trace keeps the latest events up to its size, says that the start is gone,
// and nests them under the calls that were open. They outlive SIGKILL.
//
// RUN: %clang -O2 %s -o %t
// DEFINE: %{run} = %check --modes=trace
// RUN: env PPPROFILER_TRACE_SIZE=1M %{run} --label=RING %s %t 500000
// RUN: env PPPROFILER_TRACE_SIZE=1M %{run} --label=RING --status=137 %s %t 500000 kill
// RUN: env PPPROFILER_TRACE_SIZE=all %{run} --label=WHOLE %s %t 500000
// RUN: %{run} --label=DEFAULT %s %t 6000000
//
// EXPECT: path main;phase;last = 1
// EXPECT: path tick = 0
// EXPECT-RING: rows first = 0
// EXPECT-RING: path main;phase;tick = 20000..200000
// EXPECT-RING: warnings = 1..
// EXPECT-RING: kb = ..1500
// EXPECT-WHOLE: path main;first = 1
// EXPECT-WHOLE: path main;phase;tick = 500000
// EXPECT-WHOLE: warnings = 0
// EXPECT-WHOLE: kb = ..11718
// EXPECT-DEFAULT: calls tick = 2000000..

#include "TestProgram.h"

LEAF(first)
LEAF(tick)
LEAF(last)

ROW void phase(long Calls, int Killed) {
  while (Calls--)
    tick();
  last();
  if (Killed)
    raise(SIGKILL);
}

int main(int Argc, char **Argv) {
  first();
  phase(atol(Argv[1]), Argc > 2);
}
