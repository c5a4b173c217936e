// The kernel lists a process's groups before its peak memory, however many they are.
//
// UNSUPPORTED: target-windows, emulator
// RUN: %clang -O2 %s -o %t && %t && %ppprofiler report | FileCheck %s
// CHECK: peak memory {{[1-9]}}

#define _GNU_SOURCE
#include <errno.h>
#include <grp.h>

int main(void) {
  static gid_t Groups[2000];
  for (unsigned I = 0; I < 2000; ++I)
    Groups[I] = 10000 + I;
  // Only root may. For another user, this checks the usual case.
  return setgroups(2000, Groups) != 0 && errno != EPERM && errno != EINVAL;
}
