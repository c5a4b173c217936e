// A program may replace malloc and other parts of libc with instrumented code.
// The runtime neither calls the replacements nor recurses through them.
//
// RUN: %clang -O0 -fno-builtin %s -o %t && %check %s %t
// RUN: %clang -O2 -fno-builtin %s -o %t && %check %s %t
//
// EXPECT: path main;use;malloc = 1
// EXPECT: path use;malloc = 1
// EXPECT: path *use;strlen = 2
// EXPECT: path *use;memcpy = 2
// The start files of MinGW call these too.
// EXPECT-LINUX: calls strlen = 2
// EXPECT-LINUX: calls memcpy = 2
// EXPECT: calls getpid = 2
// EXPECT: rows clock_gettime = 0
// EXPECT: rows getenv = 0

#include "TestProgram.h"

static _Alignas(64) char Arena[1 << 20];
static _Atomic size_t Used;
static _Thread_local int InUse;

ROW void *malloc(size_t Size) {
  REQUIRE(!InUse);
  return Arena + (Used += (Size + 63) / 64 * 64) - (Size + 63) / 64 * 64;
}
ROW void *calloc(size_t Count, size_t Size) { return malloc(Count * Size); }
ROW void free(void *Unused) { EFFECT(); }

ROW size_t strlen(const char *Text) {
  size_t Size = 0;
  while (Text[Size])
    ++Size;
  return Size;
}

ROW void *memcpy(void *To, const void *From, size_t Size) {
  while (Size--)
    ((char *)To)[Size] = ((const char *)From)[Size];
  return To;
}

ROW int getpid(void) {
  EFFECT();
  return 1;
}
ROW char *getenv(const char *Unused) { return NULL; }
ROW int clock_gettime(clockid_t Clock, struct timespec *Now) { return -1; }

LEAF(tick)

ROW void *use(void *Unused) {
  char *Copy = memcpy(malloc(strlen("text") + 1), "text", 5);
  REQUIRE(Copy[3] == 't' && getpid() == 1);
  InUse = 1;
  for (int I = 0; I < 50000; ++I)
    tick();
  InUse = 0;
  return NULL;
}

int main(void) {
  use(NULL);
  pthread_join(startThread(use, NULL), NULL);
}
