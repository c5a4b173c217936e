// A busy server: `server SECONDS THREADS` has its threads call all of a table
// of handlers, which servers.py generates.

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

extern unsigned (*const Handlers[])(unsigned);
extern const unsigned HandlerCount;

enum { MostThreads = 64 };
static atomic_bool IsDone;
static unsigned Threads;

// Each thread has its own part of the table.
static void *serve(void *Number) {
  unsigned Value = 1;
  while (!IsDone)
    for (unsigned I = (uintptr_t)Number; I < HandlerCount; I += Threads)
      Value = Handlers[I](Value);
  return NULL;
}

int main(int Argc, char **Argv) {
  Threads = Argc == 3 ? atoi(Argv[2]) : 0;
  if (!Threads || Threads > MostThreads)
    return 2;
  pthread_t Workers[MostThreads];
  for (uintptr_t I = 0; I < Threads; ++I)
    if (pthread_create(&Workers[I], NULL, serve, (void *)I))
      return 1;
  sleep(atoi(Argv[1]));
  IsDone = 1;
  for (unsigned I = 0; I < Threads; ++I)
    pthread_join(Workers[I], NULL);
}
