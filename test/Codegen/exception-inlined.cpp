// An exception leaves inlined functions that have rows, and is caught in
// another such function.
//
// RUN: %clangxx -O0 %s -o %t && %check %s %t
// RUN: %clangxx -O2 %s -o %t && %check %s %t
// RUN: %clangxx -O3 %source_level %s -o %t && %check %s %t
// RUN: %clangxx -O2 %s %own_hooks -o %t && %t
// RUN: %clangxx -O2 %source_level %s %own_hooks -o %t && %t
//
// EXPECT: path main;retry = 1
// EXPECT: path main;retry;scanRows = 500
// EXPECT: path main;retry;scanRows;scanCells = 1500
// EXPECT: path main;retry;scanRows;scanCells;visit = 12500
// EXPECT: path main;retry;recover = 500
// EXPECT: path main;escapes;scanRows;scanCells;visit = 25
// EXPECT: path main;recover = 1

#include "TestProgram.h"

#define INLINED __attribute__((always_inline)) static inline

static volatile int Side = 10;
static volatile int Rounds = 500;

LEAF(recover)

ROW void visit(int Cell) {
  if (Cell == 24)
    throw Cell;
}

INLINED void scanCells(int Row) {
  for (int Column = 0; Column < Side; ++Column)
    visit(10 * Row + Column);
}

INLINED void scanRows() {
  for (int Row = 0; Row < Side; ++Row)
    scanCells(Row);
}

INLINED void retry() {
  for (int I = 0; I < Rounds; ++I) {
    try {
      scanRows();
    } catch (int) {
      recover();
    }
  }
}

ROW void escapes() { scanRows(); }

int main() {
  retry();
  try {
    escapes();
  } catch (int) {
    recover();
  }
}
