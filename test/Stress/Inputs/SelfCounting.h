// What a generated program counts its own calls with. It keeps a call tree, by
// passing each callee its place in it, so no unwinding can confuse the tree.
// It prints what its profile must hold, as expectations for check_profile.py.
//
// It compiles both as C23 and as C++.

#ifndef PPPROFILER_TEST_SELFCOUNTING_H
#define PPPROFILER_TEST_SELFCOUNTING_H

#include "TestProgram.h"

#include <setjmp.h>
#include <stdint.h>

#ifndef SOME_ROWS_FOLD
#define SOME_ROWS_FOLD false
#endif
#ifndef PATHS_ARE_SAMPLED
#define PATHS_ARE_SAMPLED false
#endif

#ifdef __cplusplus
#define NOEXCEPT noexcept
#else
#define NOEXCEPT
#endif

enum { MaxFunctions = 32 };

typedef struct PathNode {
  struct PathNode *Children[MaxFunctions];
  long Calls;
} PathNode;

/// It fits two registers, so that tail calls can be jumps.
typedef struct {
  /// Null below a call whose path the profile need not keep.
  PathNode *Path;
  /// Where a longjmp may go; null if it would skip a destructor.
  jmp_buf *Target;
} Place;

typedef int (*Body)(Place);

static pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;
static PathNode Root;
static long Calls[MaxFunctions];
static bool MayBeFewer[MaxFunctions];
static bool AnyCollapses;
static thread_local uint64_t Seed;
static thread_local int Fuel;
static thread_local bool MaySpawn;

NO_ROW static inline int roll(int Sides) {
  Seed = Seed * 6364136223846793005ULL + 1;
  return (int)((Seed >> 33) % Sides);
}

NO_ROW static inline Body opaque(Body Function) {
  __asm__("" : "+r"(Function));
  return Function;
}

NO_ROW static inline bool isSpent() { return --Fuel < 0; }

/// Counts a call, and returns the callee's place.
NO_ROW __attribute__((noinline)) static Place
arrive(Place Caller, int Function, bool MayFold, bool Collapses) NOEXCEPT {
  pthread_mutex_lock(&Lock);
  ++Calls[Function];
  MayBeFewer[Function] = SOME_ROWS_FOLD && (MayFold || Collapses);
  AnyCollapses |= Collapses;
  if (Collapses)
    Caller.Path = nullptr;
  if (Caller.Path && !MayBeFewer[Function]) {
    PathNode **Child = &Caller.Path->Children[Function];
    if (!*Child)
      *Child = (PathNode *)calloc(1, sizeof(PathNode));
    Caller.Path = *Child;
    ++Caller.Path->Calls;
  }
  pthread_mutex_unlock(&Lock);
  return Caller;
}

#ifdef __cplusplus
template <int> struct Error {};

template <void (*AtEnd)(Place)> struct Guard {
  Place Owner;
  NO_ROW ~Guard() { AtEnd(Owner); }
};
#endif

typedef struct {
  Body First;
  int Rounds;
  uint64_t Seed;
} Job;

NO_ROW static void *runJob(void *Argument) {
  const Job Own = *(Job *)Argument;
  Seed = Own.Seed;
  MaySpawn = Own.Rounds > 1;
  for (int Round = 0; Round < Own.Rounds; ++Round) {
    Fuel = 300;
    const Place Start = {&Root, nullptr};
#ifdef __cplusplus
    try {
      Own.First(Start);
    } catch (...) {
      roll(2);
    }
#else
    Own.First(Start);
#endif
  }
  return nullptr;
}

NO_ROW static void runThreads(Body First, int Count, int Rounds) {
  Job Jobs[4];
  pthread_t Threads[4];
  for (int I = 0; I < Count; ++I) {
    const Job Next = {First, Rounds, Seed + I};
    Jobs[I] = Next;
    Threads[I] = startThread(runJob, &Jobs[I]);
  }
  for (int I = 0; I < Count; ++I)
    pthread_join(Threads[I], nullptr);
}

NO_ROW static inline void spawn(Body First) {
  if (MaySpawn)
    runThreads(First, 1, 1);
}

NO_ROW static void printPaths(const PathNode *Node, char *Text, int Length) {
  for (int I = 0; I < MaxFunctions; ++I) {
    const PathNode *Child = Node->Children[I];
    if (Child) {
      const int Added = sprintf(Text + Length, Length ? ";f%d" : "f%d", I);
      // Collapsed calls may be added to this path.
      printf("EXPECT: path %s = %ld%s\n", Text, Child->Calls,
             AnyCollapses ? ".." : "");
      printPaths(Child, Text, Length + Added);
    }
  }
}

NO_ROW static void printCounts(int Functions) {
  char Text[8 * MaxFunctions];
  if (!PATHS_ARE_SAMPLED)
    printPaths(&Root, Text, 0);
  for (int I = 0; I < Functions; ++I) {
    if (MayBeFewer[I])
      printf("OPTIONAL: f%d\n", I);
    printf("EXPECT: calls f%d = %s%ld\n", I, MayBeFewer[I] ? ".." : "",
           Calls[I]);
  }
}

#endif
