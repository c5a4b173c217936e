// A program whose clocks run backwards gets no negative or huge time.
//
// Windows has no LD_PRELOAD.
// UNSUPPORTED: target-windows
// RUN: gcc -DCLOCK -fPIC -shared %s -o %t.so
// RUN: %clang -O2 %s -o %t && %check --modes=profile,trace %s env %preload=%t.so %t
//
// EXPECT: path main;nap = 20
// EXPECT: total main = ..wall

#include "TestProgram.h"

#ifdef CLOCK
int clock_gettime(clockid_t Clock, struct timespec *Now) {
  static long Seconds = 1000000;
  *Now = (struct timespec){Seconds -= 100, 0};
  return 0;
}
#else
ROW void nap(void) { sleepMs(1); }

int main(void) {
  for (int I = 0; I < 20; ++I)
    nap();
}
#endif
