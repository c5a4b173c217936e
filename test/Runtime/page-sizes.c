// Kernels for AArch64 may have pages of 16 or 64 KB. A file that grows, is
// inherited by a child and is cut at the end fits them.
//
// Only an emulator can change the size.
// REQUIRES: target-aarch64, qemu
// RUN: %clang -O2 %s -o %t && %clang -O2 %light %s -o %t.light
// RUN: %clang -O2 -fPIC -shared %s -o %t.so && gcc %S/Inputs/WholePages.c %t.so -rdynamic -o %t.plain
// RUN: for size in 16384 65536; do export QEMU_PAGESIZE=$size; \
// RUN:   %check %s %t $size && %check --modes=profile %s %t.plain $size && \
// RUN:   %check --modes=profile,off %s %t.light $size && \
// RUN:   PPPROFILER_HEAP=on %check --modes=profile --label=HEAP %s %t $size || exit; done
//
// EXPECT: files = 2
// EXPECT: calls descend = 6002
// EXPECT: calls worker = 1
// EXPECT: warnings = 0
// EXPECT-HEAP: leaked_bytes worker = 1234

#include "TestProgram.h"

static void *volatile Leaked;

LEAF(tick)

ROW void descend(int Depth) {
  if (Depth)
    descend(Depth - 1);
  EFFECT();
}

ROW void *worker(void *Unused) {
  Leaked = malloc(1234);
  return Unused;
}

// Each call site of each level is a path, so the file outgrows a few pages.
#define FAN(Name, Callee)                                                      \
  ROW void Name(void) {                                                        \
    Callee();                                                                  \
    Callee();                                                                  \
    Callee();                                                                  \
    Callee();                                                                  \
    Callee();                                                                  \
    Callee();                                                                  \
  }
FAN(first, tick)
FAN(second, first)
FAN(third, second)
FAN(fourth, third)

int main(int Argc, char **Argv) {
  REQUIRE(getpagesize() == atoi(Argv[1]));
  fourth();
  pid_t Child = fork();
  descend(3000);
  fourth();
  if (Child == 0)
    return 0;
  awaitSuccess(Child);
  pthread_join(startThread(worker, NULL), NULL);
  printf("EXPECT: calls tick = %d\n", 3 * 6 * 6 * 6 * 6);
}
