// ppprofiler.h: stop, start, reset and regions, on more than one thread. With
// another compiler the same source builds and does nothing.
//
// RUN: %clang -O0 -Wall -Wextra -Wno-unused-parameter -Werror %s -o %t && %check %s %t
// RUN: %clang -O2 %s -o %t && %check %s %t
// On Windows, main cannot be in a library.
// RUN: %if !target-windows %{ %clang -O2 -fPIC -shared %s -o %t.so && %clang %t.so -o %t && %check %s %t %}
// RUN: gcc -O2 -I%root/runtime/include %s -o %t && %check --modes=profile %S/../Inputs/no-files.txt %t
// RUN: gcc -std=c89 -pedantic -Wall -Wextra -Werror -fsyntax-only -include %root/runtime/include/ppprofiler.h -x c - <<< 'int used;'
//
// EXPECT: rows warmUp = 0
// EXPECT: rows unwanted = 0
// EXPECT: calls tick = 9002
// EXPECT: path main;serve;request;tick = 6000
// EXPECT: path main;serve;request;request_1;tick = 3000
// EXPECT: path main;tick = 2
// EXPECT: total main = ..wall

#include "TestProgram.h"

#include <ppprofiler.h>

LEAF(warmUp)
LEAF(unwanted)
LEAF(tick)

ROW void serve(int Kind) {
  // The name need not outlive the call.
  char Name[16];
  snprintf(Name, sizeof Name, "request %d", Kind);
  ppprofiler_region_begin("request");
  tick();
  if (Kind) {
    ppprofiler_region_begin(Name);
    memset(Name, 0, sizeof Name);
    tick();
    ppprofiler_region_end();
  }
  ppprofiler_region_end();
}

ROW void *repeat(void *Function) {
  for (int I = 0; I < 5000; ++I)
    ((void (*)(void))Function)();
  return NULL;
}

int main(void) {
  repeat(warmUp);
  pthread_join(startThread(repeat, warmUp), NULL);
  ppprofiler_reset();
  for (int I = 0; I < 6000; ++I)
    serve(I % 2);
  tick();
  ppprofiler_stop();
  ppprofiler_stop();
  for (int I = 0; I < 6000; ++I)
    serve(I % 2);
  pthread_join(startThread(repeat, unwanted), NULL);
  ppprofiler_start();
  // An end with no beginning is ignored.
  ppprofiler_region_end();
  tick();
}
