// Who has a row at each level. At `source`, the counts are those of -O0, even
// for calls that are vectorised, folded, unused or turned into a loop.
//
// RUN: %clangxx -O0 %s -o %t && %check --label=ALL %s %t
// RUN: %clangxx -O1 %source_level %s -o %t && %check --label=ALL %s %t
// RUN: %clangxx -O3 %source_level %s -o %t && %check --label=ALL %s %t
// RUN: %clangxx -O2 %s -o %t && %check --label=FOLDED %s %t
// RUN: %clangxx -O2 -mllvm -ppprofiler-level=off %s -o %t && %check --modes=profile %S/../Inputs/no-files.txt %t
// RUN: not %clangxx -mllvm -ppprofiler-level=loud -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: ppprofiler-level{{.*}}loud
//
// EXPECT: path main;total = 2
// EXPECT-ALL: path main;total;Grid::at = 200
// EXPECT-ALL: path main;total;clamp = 200
// EXPECT-ALL: path main;total;clamp;zero = 20
// EXPECT-ALL: path main;unusedResult = 6
// EXPECT-ALL: path main;pure = 2
// EXPECT-ALL: calls digits = 5
// EXPECT-ALL: calls triangle = 11
// EXPECT-FOLDED: rows Grid::at = 0
// EXPECT-FOLDED: rows clamp = 0

#include "TestProgram.h"

struct Grid {
  int Cells[100];
  int Size;
  int at(int Index) const { return Cells[Index]; }
};

static int zero() { return 0; }
static int clamp(int Value) { return Value < 0 ? zero() : Value; }
static int unusedResult(int Value) { return Value * Value; }
static int pure(int Value) { return Value + 1; }
static int digits(int Value, int Seen) {
  return Value ? digits(Value / 10, Seen + 1) : Seen;
}
static int triangle(int Side) { return Side ? Side + triangle(Side - 1) : 0; }

__attribute__((always_inline)) static inline int total(const Grid &Values) {
  int Sum = 0;
  for (int I = 0; I < Values.Size; ++I)
    Sum += clamp(Values.at(I));
  return Sum;
}

int main(int Argc, char **) {
  Grid Values;
  Values.Size = 100 * Argc;
  for (int I = 0; I < 100; ++I)
    Values.Cells[I] = I - 10;
  REQUIRE(total(Values) + total(Values) == 89 * 90);
  for (int I = 0; I < 6; ++I)
    unusedResult(I);
  REQUIRE(pure(Argc) + pure(Argc) == 4);
  REQUIRE(digits(2024 * Argc, 0) == 4 && triangle(10 * Argc) == 55);
}
