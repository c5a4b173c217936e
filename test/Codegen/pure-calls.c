// A pure function that loops is still hoisted out of its caller's loop, as with
// stock clang. The source level counts every call that is written.
//
// RUN: %clang -O2 %s -o %t && %check --label=HOISTED %s %t
// RUN: %clang -O2 -mllvm -inline-threshold=-10000 -DPLACEMENT= %s -o %t
// RUN: %check --label=HOISTED %s %t
// RUN: %clang -O2 -mllvm -ppprofiler-level=source %s -o %t
// RUN: %check --label=SOURCE %s %t
//
// EXPECT-HOISTED: calls length = 1
// EXPECT-SOURCE: calls length = 101
// EXPECT-SOURCE: calls square = 100

#include <stdio.h>

#ifndef PLACEMENT
#define PLACEMENT __attribute__((noinline))
#endif

struct Link {
  struct Link *Next;
};

PLACEMENT int length(const struct Link *List) {
  int Count = 0;
  for (; List; List = List->Next)
    ++Count;
  return Count;
}

__attribute__((const)) PLACEMENT int square(int Side) { return Side * Side; }

struct Link Links[100];

int main(int Argc, char **Argv) {
  for (int I = 0; I < 99; ++I)
    Links[I].Next = &Links[I + 1];
  int Sum = 0;
  for (int I = 0; I < length(Links); ++I)
    Sum += square(Argc) ^ I;
  printf("%d\n", Sum);
}
