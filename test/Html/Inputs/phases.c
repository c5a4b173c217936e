// Three phases of one long call each. Such calls are timed, so the profile says
// where they lie even if a busy machine leaves it with no sample.

#include "TestProgram.h"

static volatile unsigned Sink;

ROW static void warmUp(void) {
  for (Deadline End = afterCpuMs(100); isBefore(&End);)
    for (int I = 0; I < 100000; ++I)
      Sink += I;
}

ROW static void nap(void) { sleepMs(400); }
ROW static void flush(void) { sleepMs(300); }

int main(void) {
  warmUp();
  nap();
  flush();
}
