// A filter that kills for a call which only the runtime makes does not kill the
// program. It is recorded with what is left, and finds no trace of the child
// that tried the calls.
//
// Neither Windows nor qemu has filters on system calls.
// UNSUPPORTED: emulator
// RUN: %stock_clang %S/Inputs/Filtered.c -o filtered
// RUN: %clang -O2 %light %s -o %t
// RUN: ulimit -c "$(ulimit -Hc)"
// RUN: for call in close_range fcntl flock fsetxattr getpgid getrusage ioctl prctl \
// RUN:     process_vm_readv sigaltstack timer_create timer_delete timer_settime uname; do \
// RUN:   ./filtered kill $call %t; \
// RUN:   %ppprofiler export --format=folded --metric=calls *.ppp | grep 'step 40000$'; \
// RUN:   rm *.ppp; \
// RUN: done
// RUN: ./filtered kill ftruncate %t 2>&1 | grep 'nothing is recorded'
// RUN: ls | not grep core
//
// RUN: for how in kill refuse; do \
// RUN:   ./filtered $how perf_event_open %t; \
// RUN:   %ppprofiler report --format=json *.ppp | grep '"sampler": *"timer"'; \
// RUN:   rm *.ppp; \
// RUN: done
//
// Without samples there is no child, so a filter may kill for that too.
// RUN: PPPROFILER_SAMPLING=off ./filtered kill clone %t alone
//
// RUN: %clang -O2 %s -Dmain=libraryMain -fPIC -shared -o test.so
// RUN: %stock_clang %S/Inputs/Host.c $PWD/test.so -o host
// RUN: ./filtered kill memfd_create ./host
// RUN: ./filtered kill timer_create ./host

#include "TestProgram.h"

ROW void step(void) {
  for (int I = 0; I < 2000; ++I)
    EFFECT();
}

ROW void *work(void *Unused) {
  for (int I = 0; I < 40000; ++I)
    step();
  return NULL;
}

int main(int Argc, char **Argv) {
  if (Argc > 1)
    work(NULL);
  else
    pthread_join(startThread(work, NULL), NULL);
  REQUIRE(waitpid(-1, NULL, __WALL | WNOHANG) == -1 && errno == ECHILD);
  return 0;
}
