// A loop is vectorised although functions that have rows are inlined into it, and
// their calls are counted exactly, on their own paths.
//
// DEFINE: %{flags} = -Werror -fopenmp-simd %s -o %t
// RUN: %clang -O2 %{flags} && %check --label=PATHS %s %t
// RUN: %clang -O3 %source_level %{flags} && %check --label=PATHS %s %t
// RUN: %clang -Os %{flags} -Wno-pass-failed && %check --label=PATHS %s %t
// RUN: %clang -O2 %light %{flags} && %check --modes=profile %s %t
// RUN: %clang -O2 %{flags} -flto=thin -fuse-ld=lld -Wl,--fatal-warnings && %check --label=PATHS %s %t
// RUN: %clang -O2 %{flags} %own_hooks && %t

#include "TestProgram.h"

#define HELPER __attribute__((always_inline))

static const int Factors[] = {1, 2, 3, 4};

// Each has a loop of unknown length, so it is not trivial.
#define POLYNOMIAL(Name)                                                       \
  HELPER int Name(int Terms, int X) {                                          \
    int Sum = 0;                                                               \
    for (int I = 0; I < Terms; ++I)                                            \
      Sum = Sum * X + Factors[I];                                              \
    return Sum;                                                                \
  }
POLYNOMIAL(always)
POLYNOMIAL(sometimes)
POLYNOMIAL(nested)
POLYNOMIAL(unseen)
POLYNOMIAL(often)

HELPER int around(int Terms, int X) {
  int Sum = always(2, X);
  for (int I = 0; I < Terms; ++I)
    Sum += X << I;
  return X & 1 ? nested(3, Sum) : Sum;
}

ROW void twice(int *Values, int Count) {
#pragma omp simd
  for (int I = 0; I < Count; ++I)
    Values[I] = always(4, Values[I]) - always(3, Values[I]);
}

ROW int onBranch(const int *Values, size_t Count) {
  int Most = 0;
#pragma clang loop vectorize(enable)
  for (size_t I = 0; I < Count; ++I) {
    int Value = Values[I];
    if (Value % 4 == 0)
      Value = sometimes(3, Value);
    if (Value > Most)
      Most = Value;
  }
  return Most;
}

ROW void inHelper(int *Values, int Count) {
#pragma omp simd
  for (int I = 0; I < Count; ++I)
    Values[I] = around(2, Values[I]);
}

// Its count is as narrow as two bytes, and the loop is longer than that.
ROW int overBytes(unsigned char *Bytes, size_t Count) {
  unsigned char Sum = 0;
#pragma clang loop vectorize(enable)
  for (size_t I = 0; I < Count; ++I) {
    if (Bytes[I] != 1)
      Bytes[I] = often(2, Bytes[I]);
    Sum += Bytes[I];
  }
  return Sum;
}

// No formula gives the length of this loop, as its variable might wrap.
ROW void untilWrapped(int *Values, unsigned long Last) {
  unsigned I = 0;
#pragma clang loop vectorize(enable)
  while (1) {
    Values[I] *= 3;
    if (++I > Last)
      break;
  }
}

ROW void triangle(int *Values, int Count) {
  for (int Row = 0; Row < Count; ++Row)
#pragma omp simd
    for (int I = 0; I < Row; ++I)
      Values[I] = unseen(2, Values[I]) & 255;
}

ROW NO_ROW void noRow(int *Values, int Count) {
#pragma omp simd
  for (int I = 0; I < Count; ++I)
    Values[I] = unseen(3, Values[I]);
}

enum { Size = 103, Rounds = 300 };
int Values[Size];
unsigned char Bytes[100003] = {1, 1, 1};

NO_ROW static int *filled(void) {
  for (int I = 0; I < Size; ++I)
    Values[I] = I;
  return Values;
}

// There are enough rounds for the runtime to stop timing the calls.
// EXPECT-PATHS: path main;twice;always = 61800
// EXPECT-PROFILE: iterations twice = 30900
// EXPECT-PATHS: path main;onBranch;sometimes = 7800
// EXPECT-PATHS: path main;inHelper;around = 30900
// EXPECT-PATHS: path main;inHelper;around;always = 30900
// EXPECT-PATHS: path main;inHelper;around;nested = 15300
// EXPECT: calls always = 92700
// EXPECT: calls sometimes = 7800
// EXPECT: calls around = 30900
// EXPECT: calls nested = 15300
// EXPECT: calls often = 100000
// EXPECT: calls unseen = 36153
// EXPECT-PATHS: path main;overBytes;often = 100000
// EXPECT-PROFILE: iterations untilWrapped = 103
// EXPECT-PROFILE: iterations triangle = 5356
// EXPECT-PROFILE: iterations overBytes = 100003
int main(int Argc, char **Argv) {
  for (int Round = 0; Round < Rounds; ++Round) {
    twice(filled(), Size * Argc);
    REQUIRE(Values[2] == 15);
    REQUIRE(onBranch(filled(), Size * Argc) == 10203);
    inHelper(filled(), Size * Argc);
    REQUIRE(Values[1] == 51 && Values[2] == 10);
    noRow(filled(), Size * Argc);
  }
  untilWrapped(filled(), Size - Argc);
  triangle(filled(), Size * Argc);
  twice(Values, Argc - 1);
  inHelper(Values, Argc - 1);
  REQUIRE(overBytes(Bytes, sizeof Bytes * Argc) == 200003 % 256);
}
