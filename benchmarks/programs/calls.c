// The cost of a call: `calls COUNT THREADS` calls one small function COUNT
// times on each thread. With no threads, it reads the time-stamp counter COUNT
// times.

#include "Workload.h"

#include <pthread.h>
#include <stdio.h>

enum { MaxThreads = 2 };

static long Count;

__attribute__((noinline)) static long leaf(long Value) {
  __asm__ volatile("" : "+r"(Value));
  return Value + 1;
}

__attribute__((always_inline, no_instrument_function)) static inline void
readCounter(void) {
#ifdef __aarch64__
  __asm__ volatile("isb; mrs x0, cntvct_el0" ::: "x0");
#else
  __asm__ volatile("rdtsc" ::: "rax", "rdx");
#endif
}

static void *callLeaf(void *Result) {
  long Value = 0;
  for (long I = 0; I < Count; ++I)
    Value = leaf(Value);
  *(long *)Result = Value;
  return NULL;
}

int main(int Argc, char **Argv) {
  Count = unitsOfWork(Argc, Argv);
  long Threads = Argc > 2 ? strtol(Argv[2], NULL, 10) : 1;
  if (Threads < 0 || Threads > MaxThreads)
    return 2;
  for (long I = 0; Threads == 0 && I < Count; ++I)
    readCounter();

  pthread_t Helper;
  long Results[MaxThreads] = {0};
  if (Threads == 2 && pthread_create(&Helper, NULL, callLeaf, &Results[1]))
    return 1;
  if (Threads > 0)
    callLeaf(&Results[0]);
  if (Threads == 2)
    pthread_join(Helper, NULL);
  printf("%ld\n", Results[0] + Results[1]);
  return 0;
}
