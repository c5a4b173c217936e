// The process ends while hot threads run, start and sleep: by main's return, by
// another thread's exit, or with the last thread.
//
// RUN: %clang -O2 %s -o %t
// RUN: %check %s %t return
// RUN: %check %s %t exit
// RUN: %check %s %t last
//
// EXPECT: path main;tick = 1
// EXPECT: calls sleeper = 1
// EXPECT: total sleeper = 20..wall
// EXPECT: path spinner;tick = 2000..
// Wine does not call it when the last thread ends.
// EXPECT-LINUX: calls atEnd = 1
// EXPECT: files = 1

#include "TestProgram.h"

#include <semaphore.h>

static sem_t Running;
static _Atomic int Stop;

LEAF(tick)
LEAF(atEnd)

ROW void *brief(void *Unused) { return NULL; }

ROW void *sleeper(void *Unused) {
  sem_post(&Running);
  while (!Stop)
    sleepMs(5);
  return NULL;
}

ROW void *spinner(void *Unused) {
  callForMs(tick, 20);
  sem_post(&Running);
  while (!Stop) {
    pthread_detach(startThread(brief, NULL));
    callForMs(tick, 1);
  }
  return NULL;
}

ROW void *quitter(void *Unused) { exit(0); }

int main(int Argc, char **Argv) {
  tick();
  atexit(atEnd);
  sem_init(&Running, 0, 0);
  startThread(sleeper, NULL);
  startThread(spinner, NULL);
  sem_wait(&Running);
  sem_wait(&Running);
  sleepMs(30);
  if (same(Argv[1], "exit"))
    pthread_join(startThread(quitter, NULL), NULL);
  if (same(Argv[1], "last")) {
    Stop = 1;
    pthread_exit(NULL);
  }
}
