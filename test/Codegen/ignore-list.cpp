// The ignore list takes rows away by symbol or by file, as editors save it. One
// that cannot be used is an error that names it.
//
// DEFINE: %{build} = %clangxx -O2 -mllvm -ppprofiler-ignorelist=%t.txt %s -x c %S/Inputs/Relay.c -o %t
// DEFINE: %{works} = %{build} && %check --modes=profile %s %t
// RUN: printf '# Noise.\nfun:*chatter*\nsrc:*/Inputs/*\n' > %t.txt && %{works}
// RUN: printf 'fun:*chatter*\r\n\r\nsrc:*/Inputs/*\r\n' > %t.txt && %{works}
// RUN: printf '\357\273\277fun:*chatter*\nsrc:*/Inputs/*' > %t.txt && %{works}
// RUN: printf '  fun:*chatter*  \n\tsrc:*Relay.c\t\n' > %t.txt && %{works}
// RUN: printf 'fun:_Z7chatterv\nfun:relay\n' > %t.txt && %{works}
// RUN: : > %t.txt && %{build} && %check --modes=profile %S/Inputs/nothing-ignored.txt %t
//
// RUN: printf 'chatter\n' > %t.txt && not %{build} 2>&1 | FileCheck %s
// RUN: rm %t.txt && not %{build} 2>&1 | FileCheck %s
// CHECK: error: {{.*}}ignore-list.cpp.tmp.txt
// CHECK-NOT: PLEASE submit a bug report
//
// EXPECT: rows chatter = 0
// EXPECT: rows relay = 0
// EXPECT: path main;kept = 2

#include "TestProgram.h"

extern "C" void relay(void (*Callback)());

LEAF(kept)
ROW void chatter() { kept(); }

int main() {
  chatter();
  relay(kept);
}
