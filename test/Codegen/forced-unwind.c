// pthread_cancel and pthread_exit run cleanup handlers under the function that
// pushed them, by longjmp in plain C and by unwinding with -fexceptions.
//
// RUN: %clang -O0 %s -o %t && %check %s %t
// RUN: %clang -O2 %s -o %t && %check %s %t
// RUN: %clang -O2 -fexceptions %s -o %t && %check %s %t
//
// EXPECT: path worker;guarded;finish = 40
// EXPECT-LINUX: path worker;guarded;tidy = 40
// MinGW calls them only on a cancellation, and leaves no frame first.
// EXPECT-WINDOWS: path worker;guarded;finish;tidy = 20
// EXPECT: calls worker = 40
// EXPECT: total worker = ..wall

#include "TestProgram.h"

ROW void tidy(void *Unused) { EFFECT(); }

ROW void finish(void *Exits) {
  if (Exits)
    pthread_exit(NULL);
  for (;;)
    pause();
}

ROW void guarded(void *Exits) {
  pthread_cleanup_push(tidy, NULL);
  finish(Exits);
  pthread_cleanup_pop(0);
}

ROW void *worker(void *Exits) {
  guarded(Exits);
  return NULL;
}

int main(void) {
  for (int I = 0; I < 20; ++I) {
    pthread_t Cancelled = startThread(worker, NULL);
    // Cancellation waits for pause(), unless the runtime has a cancellation
    // point of its own.
    pthread_cancel(Cancelled);
    pthread_join(Cancelled, NULL);
    pthread_join(startThread(worker, &I), NULL);
  }
  // Calls that were left open would be charged for this forty times.
  sleepMs(100);
}
