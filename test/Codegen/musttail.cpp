// A threaded interpreter of guaranteed tail calls, which ends by a throw.
//
// RUN: %clangxx -O0 %s -o %t && %check --modes=profile,trace,off %s %t
// RUN: %clangxx -O2 %s -o %t && %check --modes=profile,trace,off %s %t
// RUN: %clangxx -O2 -DCONVENTION=preserve_none %s -o %t && %check --modes=profile,trace,off %s %t
// RUN: %clangxx -O2 %source_level %s %own_hooks -o %t && %t
//
// EXPECT: calls add = 400000
// EXPECT: calls repeat = 400000
// EXPECT: calls halt = 1
// EXPECT: path main;done = 1

#include "TestProgram.h"

#ifndef CONVENTION
#define CONVENTION sysv_abi
#endif
#define OPERATION __attribute__((noinline, CONVENTION))

struct Instruction {
  __attribute__((CONVENTION)) long (*Run)(const Instruction *, long Sum,
                                          long Left);
};

LEAF(done)

OPERATION long add(const Instruction *At, long Sum, long Left) {
  [[clang::musttail]] return At[1].Run(At + 1, Sum + Left, Left);
}

OPERATION long repeat(const Instruction *At, long Sum, long Left) {
  At += Left > 1 ? -1 : 1;
  [[clang::musttail]] return At->Run(At, Sum, Left - 1);
}

OPERATION long halt(const Instruction *, long Sum, long) { throw Sum; }

int main() {
  const Instruction Code[] = {{add}, {repeat}, {halt}};
  try {
    add(Code, 0, 400000);
  } catch (long Sum) {
    REQUIRE(Sum == 200000L * 400001);
    done();
  }
}
