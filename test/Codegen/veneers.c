// Calls between sections that are too far apart for a branch go through the
// linker's veneers, which change x16 and x17. So do those of the probes' stubs.
//
// Only AArch64 has veneers.
// REQUIRES: target-aarch64
// DEFINE: %{far} = -fno-pic -no-pie -Wl,--section-start=.text=0x480000,--section-start=.far=0x20000000 %s -o %t
// RUN: for flags in '-O0 -fuse-ld=bfd' '-O2 -fuse-ld=bfd' '-Os -fuse-ld=lld'; do \
// RUN:   %clang $flags %{far} && %check --label=PATHS %s %t || exit; done
// RUN: %clang -O2 %light -fuse-ld=lld %{far} && %check --modes=profile,off %s %t
//
// EXPECT: calls distant = 3000
// EXPECT: calls nearby = 3000
// EXPECT-PATHS: path main;distant;nearby = 3000

#include "TestProgram.h"

static volatile long Inputs[20];

ROW static long nearby(long Value) { return Value + Inputs[0]; }

// It keeps values in most registers across its probes.
ROW __attribute__((section(".far"))) static long distant(long Seed) {
  long Values[20];
#pragma unroll
  for (int I = 0; I < 20; ++I)
    Values[I] = Inputs[I] + Seed * I;
  long Sum = nearby(Seed);
#pragma unroll
  for (int I = 0; I < 20; ++I)
    Sum += Values[I];
  return Sum;
}

int main(void) {
  REQUIRE(labs((char *)distant - (char *)nearby) > 128 << 20);
  for (long I = 0; I < 3000; ++I)
    REQUIRE(distant(I) == 191 * I);
}
