// What a generated program counts its own calls with. It keeps a call tree, by
// passing each callee its place in it, so no unwinding can confuse the tree.
// It prints what its profile must hold, as expectations for check_profile.py.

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

constexpr int MaxFunctions = 32;

struct PathNode {
  PathNode *Children[MaxFunctions];
  long Calls;
};

/// It fits two registers, so that tail calls can be jumps.
struct Place {
  /// Null below a call whose path the profile need not keep.
  PathNode *Path;
  /// Where a longjmp may go; null if it would skip a destructor.
  jmp_buf *Target;
};

using Body = int (*)(Place);

template <int> struct Error {};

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
  return static_cast<int>((Seed >> 33) % Sides);
}

NO_ROW static inline Body opaque(Body Function) {
  __asm__("" : "+r"(Function));
  return Function;
}

NO_ROW static inline bool isSpent() { return --Fuel < 0; }

/// Counts a call, and returns the callee's place.
NO_ROW __attribute__((noinline)) static Place
arrive(Place Caller, int Function, bool MayFold, bool Collapses) noexcept {
  pthread_mutex_lock(&Lock);
  ++Calls[Function];
  MayBeFewer[Function] = SOME_ROWS_FOLD && (MayFold || Collapses);
  AnyCollapses |= Collapses;
  if (Collapses)
    Caller.Path = nullptr;
  if (Caller.Path && !MayBeFewer[Function]) {
    PathNode *&Child = Caller.Path->Children[Function];
    if (!Child)
      Child = static_cast<PathNode *>(calloc(1, sizeof(PathNode)));
    Caller.Path = Child;
    ++Child->Calls;
  }
  pthread_mutex_unlock(&Lock);
  return Caller;
}

ROW static void f31(Place Owner) noexcept { arrive(Owner, 31, false, false); }

struct Guard {
  Place Owner;
  NO_ROW ~Guard() { f31(Owner); }
};

struct Job {
  Body First;
  int Rounds;
  uint64_t Seed;
};

NO_ROW static void *runJob(void *Argument) {
  const Job &Own = *static_cast<Job *>(Argument);
  Seed = Own.Seed;
  MaySpawn = Own.Rounds > 1;
  for (int Round = 0; Round < Own.Rounds; ++Round) {
    Fuel = 300;
    try {
      Own.First({&Root, nullptr});
    } catch (...) {
      roll(2);
    }
  }
  return nullptr;
}

NO_ROW static void runThreads(Body First, int Count, int Rounds) {
  Job Jobs[4];
  pthread_t Threads[4];
  for (int I = 0; I < Count; ++I) {
    Jobs[I] = {First, Rounds, Seed + I};
    Threads[I] = startThread(runJob, &Jobs[I]);
  }
  for (int I = 0; I < Count; ++I)
    pthread_join(Threads[I], nullptr);
}

NO_ROW static inline void spawn(Body First) {
  if (MaySpawn)
    runThreads(First, 1, 1);
}

NO_ROW static void printPaths(const PathNode &Node, char *Text, int Length) {
  for (int I = 0; I < MaxFunctions; ++I) {
    if (const PathNode *Child = Node.Children[I]) {
      const int Added = sprintf(Text + Length, Length ? ";f%d" : "f%d", I);
      // Collapsed calls may be added to this path.
      printf("EXPECT: path %s = %ld%s\n", Text, Child->Calls,
             AnyCollapses ? ".." : "");
      printPaths(*Child, Text, Length + Added);
    }
  }
}

NO_ROW static void printCounts() {
  char Text[8 * MaxFunctions];
  if (!PATHS_ARE_SAMPLED)
    printPaths(Root, Text, 0);
  for (int I = 0; I < MaxFunctions; ++I) {
    if (MayBeFewer[I])
      printf("OPTIONAL: f%d\n", I);
    printf("EXPECT: calls f%d = %s%ld\n", I, MayBeFewer[I] ? ".." : "",
           Calls[I]);
  }
}

#endif
