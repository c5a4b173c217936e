// Remarks say who has a row and why not, at the function's line, with no -g.
//
// RUN: %clang -O2 -Rpass=ppprofiler -fno-caret-diagnostics -c %s -o %t.o 2> %t.rows
// RUN: FileCheck %s --check-prefix=ROW --implicit-check-not=optedOut --implicit-check-not=getter < %t.rows
// RUN: %clang -O2 -Rpass-missed=ppprofiler -fno-caret-diagnostics -c %s -o %t.o 2> %t.missed
// RUN: FileCheck %s --check-prefix=MISSED < %t.missed
// RUN: %clang -O2 -c %s -o %t.o 2>&1 | count 0

extern int Value;

// MISSED-DAG: remark: {{.*}}getter
static int getter(void) { return Value; }

// MISSED-DAG: remarks.c:[[#@LINE+1]]:{{.*}}remark: {{.*}}optedOut
__attribute__((no_instrument_function)) int optedOut(void) { return 1; }

// MISSED-DAG: remarks.c:[[#@LINE+1]]:{{.*}}remark: {{.*}}bare{{.*}}naked
__attribute__((naked)) void bare(void) { __asm__("ret"); }

// ROW: remarks.c:[[#@LINE+1]]:{{.*}}remark: {{.*}}visible
int visible(void) { return getter(); }
