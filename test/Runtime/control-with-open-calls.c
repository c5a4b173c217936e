// Calls that are open at a reset or a stop keep the time between the two.
//
// RUN: %clang -O2 %s -o %t && %check --modes=profile,trace,off %s %t
//
// EXPECT: total endsWhileStopped = 100..
// EXPECT: total neverEnds = 150..
// EXPECT: total stopAfterNap = 100..
// EXPECT: self main = 50..

#include "TestProgram.h"

#include <ppprofiler.h>
#include <semaphore.h>

static sem_t Started;
static sem_t Released;

ROW void *endsWhileStopped(void *Unused) {
  sem_post(&Started);
  sem_wait(&Released);
  return NULL;
}

ROW void *neverEnds(void *Unused) {
  sem_post(&Started);
  pause();
  return NULL;
}

ROW void stopAfterNap(void) {
  sleepMs(110);
  ppprofiler_stop();
}

int main(void) {
  sem_init(&Started, 0, 0);
  sem_init(&Released, 0, 0);
  pthread_t Ending = startThread(endsWhileStopped, NULL);
  startThread(neverEnds, NULL);
  sem_wait(&Started);
  sem_wait(&Started);
  ppprofiler_reset();
  stopAfterNap();
  sem_post(&Released);
  pthread_join(Ending, NULL);
  ppprofiler_start();
  sleepMs(60);
}
