// A thread that takes over the record of an ended one moves nobody's calls to
// another path, whichever of a thread and its creator runs first.
//
// Who starts a thread is not recorded on Windows.
// UNSUPPORTED: target-windows
// REQUIRES: route-relink
// RUN: %clang -O2 -Wl,--wrap=pthread_create %s -o %t
// RUN: for part in POOL RIVALS UNSEEN LATE RELAY; do %check --modes=profile --label=$part %s %t $part || exit; done
//
// EXPECT-POOL: stitched main;pool;work = 1100
// EXPECT-POOL: stitched main;left;work = 1
// EXPECT-RIVALS: stitched main;*;rival;left;work = 1500
// EXPECT-RIVALS: stitched main;*;rival;right;work = 1500
// EXPECT-RIVALS: kb = ..1000
// EXPECT-UNSEEN: stitched main;left;work = 100
// EXPECT-UNSEEN: stitched main;right;work = 100
// EXPECT-LATE: stitched main;startLate;work = 101
// EXPECT-LATE: stitched main;startNext;work = 100
// EXPECT-RELAY: stitched main;left;work = 2
// EXPECT-RELAY: calls relay = 6000
// EXPECT-RELAY: kb = ..4000

#include "TestProgram.h"

#include <semaphore.h>

enum { PoolSize = 1100, Rounds = 1500, RelayLength = 6000 };

static pthread_barrier_t Pool, Rivals;
static int HasPool, HasRivals, RelayLeft = RelayLength;
static sem_t RelayDone, LateMayRun;
static pthread_t Late;

NO_ROW static void finishLate(void) {
  sem_post(&LateMayRun);
  pthread_join(Late, NULL);
}

ROW void *work(void *Begun);
int __real_pthread_create(pthread_t *, const pthread_attr_t *,
                          void *(*)(void *), void *);

// With a semaphore for an argument, the thread begins before the call returns.
// Rivals are then both inside their calls.
NO_ROW int __wrap_pthread_create(pthread_t *Handle, const pthread_attr_t *How,
                                 void *(*Body)(void *), void *Begun) {
  if (Handle == &Late && Body == work)
    finishLate();
  if (Begun && HasRivals)
    pthread_barrier_wait(&Rivals);
  REQUIRE(__real_pthread_create(Handle, How, Body, Begun) == 0);
  if (Begun)
    REQUIRE(sem_wait(Begun) == 0);
  if (Begun && HasRivals)
    pthread_barrier_wait(&Rivals);
  return 0;
}

ROW void *work(void *Begun) {
  if (Begun)
    sem_post(Begun);
  if (HasPool)
    pthread_barrier_wait(&Pool);
  return NULL;
}

#define STARTER(Name)                                                          \
  ROW void Name(int IsOvertaken) {                                             \
    sem_t Begun;                                                               \
    sem_init(&Begun, 0, 0);                                                    \
    pthread_t Thread;                                                          \
    pthread_create(&Thread, NULL, work, IsOvertaken ? &Begun : NULL);          \
    pthread_join(Thread, NULL);                                                \
  }
STARTER(left)
STARTER(right)

ROW void pool(void) {
  pthread_t Threads[PoolSize];
  pthread_attr_t Small;
  pthread_attr_init(&Small);
  pthread_attr_setstacksize(&Small, 1 << 18);
  pthread_barrier_init(&Pool, NULL, PoolSize);
  HasPool = 1;
  for (int I = 0; I < PoolSize; ++I)
    pthread_create(&Threads[I], &Small, work, NULL);
  for (int I = 0; I < PoolSize; ++I)
    pthread_join(Threads[I], NULL);
  HasPool = 0;
}

ROW void *rival(void *Unused) {
  int IsLeft = pthread_barrier_wait(&Rivals);
  for (int I = 0; I < Rounds; ++I)
    if (IsLeft)
      left(I % 10 == 0);
    else
      right(I % 10 == 0);
  return NULL;
}

ROW void rivals(void) {
  pthread_t Threads[2];
  pthread_barrier_init(&Rivals, NULL, 2);
  HasRivals = 1;
  for (int I = 0; I < 2; ++I)
    pthread_create(&Threads[I], NULL, rival, NULL);
  for (int I = 0; I < 2; ++I)
    pthread_join(Threads[I], NULL);
}

NO_ROW static void *idle(void *Unused) { return NULL; }

// Its thread never reaches the runtime, and leaves its handle to the next.
ROW void unseen(void) {
  pthread_t Thread;
  pthread_create(&Thread, NULL, idle, NULL);
  pthread_join(Thread, NULL);
}

NO_ROW static void *workLate(void *Unused) {
  REQUIRE(sem_wait(&LateMayRun) == 0);
  return work(NULL);
}

ROW void startLate(void) { pthread_create(&Late, NULL, workLate, NULL); }

// Inside this start the late thread runs, ends and gives up its handle, as a
// detached one may.
ROW void startNext(void) {
  pthread_create(&Late, NULL, work, NULL);
  pthread_join(Late, NULL);
}

// No two of these have the same origin.
ROW void *relay(void *Unused) {
  pthread_t Next;
  pthread_detach(pthread_self());
  if (--RelayLeft)
    pthread_create(&Next, NULL, relay, NULL);
  else
    sem_post(&RelayDone);
  return NULL;
}

int main(int Argc, char **Argv) {
  if (same(Argv[1], "POOL")) {
    pool();
    left(0);
  } else if (same(Argv[1], "RIVALS")) {
    rivals();
  } else if (same(Argv[1], "UNSEEN")) {
    for (int I = 0; I < 100; ++I) {
      unseen();
      left(1);
      right(1);
    }
  } else if (same(Argv[1], "LATE")) {
    sem_init(&LateMayRun, 0, 0);
    startLate();
    finishLate();
    for (int I = 0; I < 100; ++I) {
      startLate();
      startNext();
    }
  } else {
    pthread_t First;
    sem_init(&RelayDone, 0, 0);
    left(0);
    pthread_create(&First, NULL, relay, NULL);
    REQUIRE(sem_wait(&RelayDone) == 0);
    left(0);
  }
}
