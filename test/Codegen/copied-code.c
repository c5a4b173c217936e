// Machine code that the program copies elsewhere has no probes, and so runs there.
//
// It maps memory as POSIX does.
// UNSUPPORTED: target-windows
// RUN: %clang -O0 %s -o %t && %check %s %t
// RUN: %clang -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %check %s %t
// RUN: %clang -O2 %light %s -o %t && %check --modes=profile %s %t
// RUN: %clang -O2 -Rpass-missed=ppprofiler -c %s -o %t.o 2>&1 | FileCheck %s
//
// EXPECT: calls install = 2
// EXPECT: calls onlyCalled = 1

#include "TestProgram.h"

#include <sys/mman.h>

typedef int Code(int);

__attribute__((always_inline)) static inline int power(int Base, int Times) {
  int Result = 1;
  while (Times--)
    Result *= Base;
  return Result;
}

// CHECK: 'cube' has no row: the program copies its machine code
int cube(int Value) { return power(Value, 3); }

// CHECK: 'next' has no row: the program copies its machine code
__attribute__((section("movable"), used)) int next(int Value) {
  return Value + 1;
}
extern const char __start_movable[], __stop_movable[];

ROW int onlyCalled(int Value) { return Value + 2; }

ROW Code *install(const void *Start, size_t Size) {
  char *Page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(Page != MAP_FAILED);
  memcpy(Page, Start, Size);
  __builtin___clear_cache(Page, Page + Size);
  return (Code *)Page;
}

int main(void) {
  const void *Start = (const void *)cube;
  REQUIRE(install(Start, 256)(3) == 27);
  REQUIRE(install(__start_movable, __stop_movable - __start_movable)(3) == 4);
  Code *volatile Pointer = onlyCalled;
  REQUIRE(Pointer(3) == 5);
}
