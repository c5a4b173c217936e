// With --stitch, a pool's tasks are not below what happened to start the pool.
// Those of oneTBB are below what spawned them.
//
// Who starts a thread is not recorded on Windows.
// UNSUPPORTED: target-windows
// oneTBB is not installed for another target.
// RUN: %if !emulator %{ flags='-DWITH_TBB -ltbb' labels=--label=TBB %}
// RUN: %clangxx -O2 %s $flags -o %t && %check --modes=profile $labels %s %t
//
// EXPECT: stitched main;startPool;*;heavy = 0
// EXPECT: stitched main;serve;heavy = 5
// EXPECT-TBB: stitched main;warmUp;*;tile = 0
// EXPECT-TBB: stitched main;render;*;tile = 20
// EXPECT-TBB: path main;render;*;tile = 0

#include "TestProgram.h"

#include <semaphore.h>

LEAF(cheap)
LEAF(heavy)
LEAF(tile)

static sem_t Submitted, Done;
static void (*Task)();

ROW void *serve(void *) {
  for (;;) {
    sem_wait(&Submitted);
    if (!Task)
      return nullptr;
    Task();
    sem_post(&Done);
  }
}

NO_ROW static void submit(void (*Next)()) {
  Task = Next;
  sem_post(&Submitted);
  sem_wait(&Done);
  sleepMs(20);
}

ROW pthread_t startPool() {
  pthread_t Worker = startThread(serve, nullptr);
  submit(cheap);
  return Worker;
}

ROW void usePool() {
  for (int I = 0; I < 5; ++I)
    submit(heavy);
}

#ifdef WITH_TBB
#include <tbb/task_arena.h>

ROW void warmUp(tbb::task_arena &Arena) {
  Arena.enqueue([] { sem_post(&Done); });
  sem_wait(&Done);
}

ROW void render(tbb::task_arena &Arena) {
  for (int I = 0; I < 20; ++I) {
    Arena.enqueue([] {
      tile();
      sem_post(&Done);
    });
    sem_wait(&Done);
  }
}
#endif

int main() {
  sem_init(&Submitted, 0, 0);
  sem_init(&Done, 0, 0);
  pthread_t Worker = startPool();
  usePool();
  Task = nullptr;
  sem_post(&Submitted);
  pthread_join(Worker, nullptr);
#ifdef WITH_TBB
  tbb::task_arena Arena(2);
  warmUp(Arena);
  render(Arena);
#endif
}
