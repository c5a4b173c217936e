// The address map takes no line away from the debug information, and adds no
// code to it outside the program's functions.
//
// Windows has its lines in another format.
// UNSUPPORTED: target-windows
// RUN: for level in "" "%light"; do for opt in -O0 -O2; do \
// RUN:   %clang $opt -g $level -c %s -o %t.o; \
// RUN:   llvm-objdump -dl %t.o | FileCheck %s; \
// RUN:   llvm-dwarfdump --debug-line %t.o | grep -c end_sequence | grep -x 1; \
// RUN: done; done

extern volatile int First, Second;
void callee(int);

void caller(int Count) {
  // CHECK-DAG: line-table.c:[[#@LINE+1]]
  callee(First);
  for (int I = 0; I < Count; ++I) {
    // CHECK-DAG: line-table.c:[[#@LINE+1]]
    First = I;
    // CHECK-DAG: line-table.c:[[#@LINE+1]]
    callee(Second);
  }
  // CHECK-DAG: line-table.c:[[#@LINE+1]]
  Second = 0;
}
