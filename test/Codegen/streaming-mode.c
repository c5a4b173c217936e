// A function with SME state gets no probes, not even those of what is inlined
// into it: a call from there needs routines that libgcc may lack.
//
// Only an emulator is sure to have SME.
// REQUIRES: target-aarch64, qemu
// RUN: export QEMU_CPU=max,pauth-impdef=on
// RUN: for flags in -O0 -O2 '-O2 %source_level' '-O2 %light'; do \
// RUN:   %clang $flags -march=armv9-a+sme -c %s -o sme.o && llvm-nm -u sme.o > needed && \
// RUN:   not grep __arm_ needed && %clang sme.o -o %t && %check --modes=profile %s %t || exit; done
// RUN: %clang -march=armv9-a+sme -Rpass-missed=ppprofiler -c %s 2>&1 | FileCheck %s
// CHECK: streaming{{.*}}: it has SME state
//
// EXPECT: calls plain = 10
// EXPECT: rows streaming = 0
// EXPECT: rows eitherMode = 0

#include "TestProgram.h"

#ifdef __ARM_FEATURE_SME
#include <ppprofiler.h>

LEAF(plain)

__attribute__((always_inline)) static inline int triangle(int Size) {
  int Sum = 0;
  for (int I = 1; I <= Size; ++I)
    Sum += I;
  return Sum;
}

ROW int streaming(int Size) __arm_streaming {
  ppprofiler_start();
  return Size + 1;
}

ROW int eitherMode(int Size) __arm_streaming_compatible { return Size + 2; }
ROW int sharesMatrix(int Size) __arm_inout("za") { return triangle(Size); }

int main(void) {
  for (int I = 0; I < 10; ++I) {
    plain();
    REQUIRE(streaming(I) + eitherMode(I) == 2 * I + 3);
  }
}
#endif
