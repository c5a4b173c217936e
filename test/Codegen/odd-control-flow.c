// Computed gotos, asm goto with outputs, variable-length arrays, cleanup
// attributes, naked functions and functions that never return.
//
// RUN: %clang -O0 %s -o %t && %check %s %t
// RUN: %clang -O2 %s -o %t && %check %s %t
// RUN: %clang -O2 -fexceptions %source_level %s -o %t && %check %s %t
//
// EXPECT: path main;dispatch;tick = 4
// EXPECT: path main;dispatch;halve = 5
// EXPECT: path main;scratch;release = 3
// EXPECT: path main;tick = 1
// EXPECT: rows jumpToTick = 0
// EXPECT: path main;leave = 1

#include "TestProgram.h"

#ifdef __aarch64__
#define HALVE_OR_JUMP "tst %w0, #1; lsr %w0, %w0, #1; b.ne %l[Odd]"
#define JUMP "b"
#else
#define HALVE_OR_JUMP "shrl $1, %0; jc %l[Odd]"
#define JUMP "jmp"
#endif

LEAF(tick)

ROW int halve(int Value) {
  __asm__ goto(HALVE_OR_JUMP : "+r"(Value) : : "cc" : Odd);
  return Value;
Odd:
  return -Value;
}

ROW int dispatch(const char *Code) {
  static const void *const Labels[] = {&&Stop, &&Tick, &&Halve};
  int Value = 160;
  goto *Labels[*Code++ - '0'];
Tick:
  tick();
  goto *Labels[*Code++ - '0'];
Halve:
  Value = halve(Value);
  goto *Labels[*Code++ - '0'];
Stop:
  return Value;
}

ROW void release(const int *Unused) { EFFECT(); }

ROW int scratch(int Size) {
  int Sum = 0;
  for (int I = 1; I <= 3; ++I) {
    __attribute__((cleanup(release))) const int Token = I;
    _Alignas(64) volatile char Bytes[Size * I];
    Bytes[Size * I - 1] = (char)Token;
    Sum += Bytes[Size * I - 1];
  }
  return Sum;
}

__attribute__((naked)) void jumpToTick(void) { __asm__(JUMP " tick"); }

ROW _Noreturn void leave(void) { exit(0); }

int main(int Argc, char **Argv) {
  REQUIRE(dispatch("1212121220") == 5);
  REQUIRE(scratch(100 * Argc) == 6);
  jumpToTick();
  leave();
}
