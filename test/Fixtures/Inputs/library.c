// The program that recorded version-3/library*, at -O2. It leaves the records
// that sample.cpp does not: of library functions, and of page faults.

#include <stdio.h>
#include <stdlib.h>

#define ROW __attribute__((noinline, disable_tail_calls))

enum { Pages = 4000, PageSize = 4096 };
char Text[64];

ROW static void format(int Number) {
  snprintf(Text, sizeof Text, "%d %f", Number, Number / 7.0);
}

ROW static void touch(volatile char *Memory) {
  for (int Page = 0; Page < Pages; ++Page)
    Memory[Page * PageSize] = 1;
}

int main(void) {
  for (int Number = 0; Number < 200000; ++Number)
    format(Number);
  touch(malloc(Pages * PageSize));
}
