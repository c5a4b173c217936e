// However a hot thread ends the process, the status is the program's own and
// the counts are whole. The report says when the run was cut short.
//
// RUN: %clang -O2 %s -o %t
// DEFINE: %{run} = %check --modes=profile,trace
// RUN: %{run} --status=3 --label=CLEAN %s %t exit
// On Windows the C library has no quick_exit, and abort and SIGTERM call _exit.
// RUN: %if !target-windows %{ %{run} --status=4 %s %t quick_exit %}
// RUN: %{run} --status=5 %s %t _Exit
// RUN: %{run} --status=%if target-aarch64 %{133%} %else %{%if target-windows %{29%} %else %{132%}%} --label=CUT %s %t trap
// RUN: %if !target-windows %{ %{run} --status=134 --label=CUT %s %t assert %}
// RUN: %{run} --status=137 --label=CUT %s %t kill
// RUN: %if !target-windows %{ %{run} --status=139 --label=CUT %s %t overflow %}
// RUN: %if !target-windows %{ %{run} --status=143 --label=CUT %s %t term %}
//
// EXPECT: path worker;tick = 300000
// EXPECT: path worker;nap = 1
// EXPECT: calls end = 1
// EXPECT: total nap = 25..
// EXPECT: total worker = 25..wall
// EXPECT-CLEAN: warnings = 0
// EXPECT-CUT: warnings = 1..

#include "TestProgram.h"

#include <assert.h>

LEAF(tick)
ROW void nap(void) { sleepMs(30); }

ROW void overflow(const volatile char *Above) {
  const volatile char Frame[200] = {*Above};
  if (!Frame[0])
    overflow(Frame);
}

ROW void end(const char *How) {
  if (same(How, "exit"))
    exit(3);
#ifndef _WIN32
  if (same(How, "quick_exit"))
    quick_exit(4);
#endif
  if (same(How, "_Exit"))
    _Exit(5);
  if (same(How, "trap"))
    __builtin_trap();
  if (same(How, "overflow"))
    overflow("");
  close(2);
  assert(!same(How, "assert"));
  raise(same(How, "kill") ? SIGKILL : SIGTERM);
}

ROW void *worker(void *How) {
  for (int I = 0; I < 300000; ++I)
    tick();
  nap();
  end(How);
  return NULL;
}

int main(int Argc, char **Argv) {
  pthread_join(startThread(worker, Argv[1]), NULL);
}
