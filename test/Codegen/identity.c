// Static functions of one name are two rows, and one from a header is one. Of a
// weak and a strong definition, the one that runs is counted. Every row has its
// file and line, with or without debug information.
//
// RUN: %clang -O0 %s %S/Inputs/Twin.c -o %t && %check %s %t
// RUN: %clang -O2 -flto -fuse-ld=lld %s %S/Inputs/Twin.c -o %t && %check %s %t
// RUN: %clang -O2 %s %S/Inputs/Twin.c -o %t && %check %s %t
// RUN: rm -f %t.ppp && env PPPROFILER_FILE=%t.ppp %t
// RUN: %ppprofiler report --format=json %t.ppp | tr -d ' \n' | tr '{' '\n' | grep '"original"' > %t.row
// RUN: grep 'identity.c"' %t.row && grep -E '"line":500[,}]' %t.row
//
// EXPECT: rows helper = 2
// EXPECT: calls helper = 3
// EXPECT: rows fromHeader = 1
// EXPECT: calls fromHeader = 3
// EXPECT: rows replaceable = 1
// EXPECT: path main;original = 2

#include "Inputs/Shared.h"
#include "TestProgram.h"

ROW static int helper(int Value) { return fromHeader(Value) * 3; }

__attribute__((weak)) int replaceable(void) { return 0; }

#line 500
ROW void original(void) { EFFECT(); }
void nickname(void) __attribute__((alias("original")));

int main(int Argc, char **Argv) {
  REQUIRE(helper(Argc) == 6 && replaceable() == 10);
  original();
  nickname();
}
