// Under deep and tangled recursion counts are exact, the file is small, and a
// function is charged only while it is on the stack.
//
// RUN: stack=%if target-windows %{-Wl,--stack,16777216%}
// RUN: %clang $stack -O0 %s -o %t && %check --modes=profile,trace %s %t
// RUN: %clang $stack -O2 %s -o %t && %check --modes=profile,trace %s %t
//
// EXPECT: calls value = 40006
// EXPECT: calls list = 20001
// EXPECT: calls map = 20002
// EXPECT: total list = 60..
// EXPECT: total map = 240..
// EXPECT: path main;done = 1
// EXPECT-PROFILE: kb = ..1024

#include "TestProgram.h"

LEAF(done)

void value(const char *Text);
ROW void list(const char *Text) { value(Text); }
ROW void map(const char *Text) { value(Text); }

ROW void value(const char *Text) {
  if (*Text == '[')
    list(Text + 1);
  else if (*Text == '{')
    map(Text + 1);
  else
    sleepMs(atoi(Text));
}

NO_ROW static long wallMs(void) {
  struct timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * 1000 + Now.tv_nsec / 1000000;
}

int main(void) {
  static char Deep[40001];
  for (int I = 0; I < 40000; ++I)
    Deep[I] = "[{{["[I % 4];
  long Start = wallMs();
  value(Deep);
  value("{[60");
  printf("EXPECT: total list = ..%ld\n", wallMs() - Start + 30);
  value("{180");
  printf("EXPECT: total value = ..%ld\n", wallMs() - Start + 30);
  done();
}
