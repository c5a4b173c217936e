// SVE's vectors and predicates survive the runtime and its samples, and a sample
// finds the callers of a frame whose size depends on the vectors' length.
//
// Only an emulator is sure to have SVE.
// REQUIRES: target-aarch64, qemu
// RUN: export QEMU_CPU=max,sve-default-vector-length=64,pauth=off
// RUN: for level in -O0 -O2; do \
// RUN:   %clang $level -march=armv8.2-a+sve %s -o %t && %check %s %t 0 || exit; done
// RUN: for flags in '' '%light -fomit-frame-pointer'; do \
// RUN:   %clang -O2 -march=armv8.2-a+sve $flags %s -o %t && \
// RUN:   %check --modes=profile --label=SAMPLED %s %t 200 || exit; done
//
// EXPECT: calls outer = 300
// EXPECT: calls inner = 300
// EXPECT-SAMPLED: path-self main;outer;inner;spin = 100..

#include "TestProgram.h"

#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>

ROW void spin(long Ms) {
  for (Deadline End = afterCpuMs(Ms); isBefore(&End);)
    for (int I = 0; I < 20000; ++I)
      EFFECT();
}

ROW svint32_t inner(svbool_t Chosen, svint32_t Left, svint32_t Right, long Ms) {
  spin(Ms);
  return svadd_m(Chosen, Left, Right);
}

ROW long outer(svint32_t Values, int Lanes, long Ms) {
  svint32_t Sum = inner(svwhilelt_b32(0, Lanes), Values, svdup_s32(100), Ms);
  return svaddv(svptrue_b32(), svsub_x(svptrue_b32(), Sum, Values));
}

int main(int Argc, char **Argv) {
  REQUIRE(svcntw() == 16);
  for (int I = 0; I < 300; ++I)
    REQUIRE(outer(svindex_s32(I, 3), I % 17, I ? 0 : atoi(Argv[1])) ==
            I % 17 * 100);
}
#endif
