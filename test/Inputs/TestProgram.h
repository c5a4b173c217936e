// What the C and C++ test programs share. Nothing here has a row.

#ifndef PPPROFILER_TEST_TESTPROGRAM_H
#define PPPROFILER_TEST_TESTPROGRAM_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef _WIN32
#include "Windows/Posix.h"
#else
#include <sys/wait.h>
#endif

/// A function that has a row at every level, and none of whose calls are jumps.
#ifdef __clang__
#define ROW __attribute__((noinline, disable_tail_calls))
#else
#define ROW __attribute__((noipa))
#endif
#define NO_ROW __attribute__((no_instrument_function))

/// Keeps the optimiser from deleting or merging the calls of a function.
#define EFFECT() __asm__ volatile("" ::: "memory")
#define LEAF(Name)                                                             \
  ROW void Name(void) { EFFECT(); }

#define REQUIRE(Condition) require(!!(Condition), #Condition, __LINE__)

NO_ROW static inline void require(int Holds, const char *Text, int Line) {
  if (Holds)
    return;
  fprintf(stderr, "line %d: %s is false (errno %d)\n", Line, Text, errno);
  _exit(99);
}

NO_ROW static inline void sleepMs(long Ms) {
  struct timespec Span = {Ms / 1000, Ms % 1000 * 1000000};
  REQUIRE(nanosleep(&Span, NULL) == 0);
}

NO_ROW static inline long cpuMs(void) {
  struct timespec Now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Now);
  return Now.tv_sec * 1000 + Now.tv_nsec / 1000000;
}

typedef struct {
  long CpuMs;
  long NextLookWallMs;
} Deadline;

/// The moment at which this thread has used Ms more of processor time.
NO_ROW static inline Deadline afterCpuMs(long Ms) {
  Deadline End = {cpuMs() + Ms, 0};
  return End;
}

/// Reads the thread's clock as seldom as it can. On a shared core, each reading
/// may end the thread's turn before the tick that would have sampled it.
NO_ROW static inline int isBefore(Deadline *End) {
  struct timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  long WallMs = Now.tv_sec * 1000 + Now.tv_nsec / 1000000;
  if (WallMs < End->NextLookWallMs)
    return 1;
  long LeftMs = End->CpuMs - cpuMs();
  End->NextLookWallMs = WallMs + LeftMs;
  return LeftMs > 0;
}

/// Calls Function until this thread has used Ms more of processor time, which
/// makes it hot enough to be sampled. Returns the number of calls.
NO_ROW static inline long callForMs(void (*Function)(void), long Ms) {
  long Calls = 0;
  for (Deadline End = afterCpuMs(Ms); isBefore(&End); Calls += 2000)
    for (int I = 0; I < 2000; ++I)
      Function();
  return Calls;
}

NO_ROW static inline pthread_t startThread(void *(*Body)(void *),
                                           void *Argument) {
  pthread_t Thread;
  REQUIRE(pthread_create(&Thread, NULL, Body, Argument) == 0);
  return Thread;
}

#ifndef _WIN32
NO_ROW static inline void onSignal(int Number, void (*Handler)(int),
                                   int Flags) {
  struct sigaction Action;
  memset(&Action, 0, sizeof Action);
  Action.sa_handler = Handler;
  Action.sa_flags = Flags;
  REQUIRE(sigaction(Number, &Action, NULL) == 0);
}

NO_ROW static inline void awaitSuccess(pid_t Child) {
  int Status = -1;
  REQUIRE(waitpid(Child, &Status, 0) == Child && Status == 0);
}
#endif

#if defined(__linux__) && defined(_GNU_SOURCE)
#include <sched.h>

/// The threads and processes that it starts from now on share that core.
NO_ROW static inline void stayOnThisCore(void) {
  cpu_set_t One;
  CPU_ZERO(&One);
  CPU_SET(sched_getcpu(), &One);
  REQUIRE(sched_setaffinity(0, sizeof One, &One) == 0);
}
#endif

NO_ROW static inline int same(const char *Left, const char *Right) {
  return strcmp(Left, Right) == 0;
}

#endif
