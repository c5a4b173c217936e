// The compiler's function that initializes a file's variables has no lines, so
// its calls have those of the variables.
//
// UNSUPPORTED: target-windows
// RUN: %clangxx -O2 %s -o %t && %t && %ppprofiler report | FileCheck %s

#include <unistd.h>

// CHECK: usleep {{.*}}.cpp:[[#@LINE+1]]
int Dictionary = usleep(80000);
// CHECK: usleep {{.*}}.cpp:[[#@LINE+1]]
int Palette = usleep(20000);

int main() { return Dictionary + Palette; }
