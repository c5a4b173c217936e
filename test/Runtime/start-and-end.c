// Code that runs before constructors and after destructors is counted.
//
// RUN: %clang -O0 %s -o %t && %check %s %t
// RUN: %clang -O2 -static %s -o %t && %check %s %t
// RUN: %if !target-windows %{ %clang -O2 -static-pie -fuse-ld=lld %s -o %t && %check %s %t %}
//
// EXPECT-LINUX: path preinit;tick = 1
// EXPECT: path construct;tick = 1
// EXPECT: path started;tick = 1
// EXPECT: path destruct;tick = 1
// EXPECT-LINUX: path *atLastExit;tick = 1
// EXPECT-LINUX: path *flushed;tick = 1
// EXPECT: files = 1
// EXPECT: warnings = 0

#define _GNU_SOURCE
#include "TestProgram.h"

LEAF(tick)

#ifndef _WIN32
ROW static void preinit(void) { tick(); }
__attribute__((section(".preinit_array"),
               used)) static void (*Preinit)(void) = preinit;
#endif

ROW static void *started(void *Unused) {
  tick();
  return NULL;
}

__attribute__((constructor(101))) ROW static void construct(void) {
  tick();
  pthread_join(startThread(started, NULL), NULL);
}

ROW static void atLastExit(int Status, void *Unused) { tick(); }

__attribute__((destructor(101))) ROW static void destruct(void) {
  tick();
#ifndef _WIN32
  on_exit(atLastExit, NULL);
#endif
}

// libc flushes streams after everything else.
ROW static ssize_t flushed(void *Unused, const char *Bytes, size_t Size) {
  tick();
  return (ssize_t)Size;
}

int main(void) {
#ifndef _WIN32
  fputs("last",
        fopencookie(NULL, "w", (cookie_io_functions_t){.write = flushed}));
#endif
}
