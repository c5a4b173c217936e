// A profile for -fprofile-use passes between stock clang and ours, both ways:
// the two give each function the same hash. What is inlined once the hash has
// been taken keeps its row.
//
// REQUIRES: compiler-rt
// Clang's profile library is installed for the host alone.
// UNSUPPORTED: emulator
//
// RUN: train() { \
// RUN:   name=$1; shift; rm -rf raw; "$@" %s -o trained; \
// RUN:   LLVM_PROFILE_FILE=raw/counts.profraw PPPROFILER_MODE=off ./trained; \
// RUN:   llvm-profdata merge raw $earlier -o $name.profdata; \
// RUN:   llvm-profdata merge --text $name.profdata -o $name.text; \
// RUN: }; \
// RUN: compare() { \
// RUN:   train stock %stock_clangxx "$@"; train ours %clangxx $level "$@"; \
// RUN:   diff stock.text ours.text; \
// RUN:   %clangxx $level $1 -Werror -fprofile-use=stock.profdata %s -o guided; \
// RUN: }; \
// RUN: earlier= level=; \
// RUN: compare -O2 -fprofile-instr-generate; %check --label=LATE %s $PWD/guided; \
// RUN: compare -O0 -fprofile-generate; %check --label=LATE %s $PWD/guided; \
// RUN: level='%source_level'; compare -O3 -fprofile-generate; %check %s $PWD/guided; \
// RUN: level=; compare -O2 -fprofile-generate; %check --label=LATE %s $PWD/guided; \
// RUN: earlier=first.profdata; mv stock.profdata $earlier; \
// RUN: compare -O2 -fprofile-use=$earlier -fcs-profile-generate; %check %s $PWD/guided
//
// Stock clang drops the calls of ppprofiler.h, and with them some branches.
// RUN: %stock_clangxx -O2 -DREGIONS -I%root/runtime/include -fprofile-generate=regions %s -o trained
// RUN: ./trained && llvm-profdata merge regions -o regions.profdata
// RUN: %clangxx -O2 -DREGIONS -Werror -fprofile-use=regions.profdata %s -o guided
// RUN: %check --label=REGIONS %s $PWD/guided
//
// EXPECT: calls score = 100
// EXPECT-LATE: path main;score;mix = 100
// EXPECT-REGIONS: calls odd = 50

#include "TestProgram.h"

#ifdef REGIONS
#include <ppprofiler.h>
#endif

int Data[100];

static int sum(const int *Values, int Count) {
  int Total = 0;
  for (int I = 0; I < Count; ++I)
    Total += Values[I];
  return Total;
}

static int find(const int *Values, int Count, int Wanted) {
  for (int I = 0; I < Count; ++I)
    if (Values[I] == Wanted)
      return I;
  return -1;
}

static int half(int Value) { return Value / 2; }

// It is too large to be inlined early.
int mix(int Value) {
#define STEP Value = (Value ^ Value >> 3) * 5 % 1009 + Data[I];
  for (int I = 0; I < Data[9]; ++I) {
    STEP STEP STEP STEP
  }
  return Value;
}

ROW int score(int Key) {
  int Mixed = mix(Key);
  if (find(Data, 100, Key) < 0)
    return Key > 50 ? half(Mixed) : Mixed;
  return sum(Data, Key) + Mixed;
}

int main() {
  int Total = 0;
  for (int I = 0; I < 100; ++I) {
    Data[I] = 2 * I;
    Total += score(I) + sum(Data, I % 7) + find(Data, I, 4);
#ifdef REGIONS
    if (I % 2) {
      ppprofiler_region_begin("odd");
      ppprofiler_region_end();
    }
#endif
  }
  REQUIRE(Total > 0);
}
