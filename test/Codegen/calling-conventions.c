// Arguments and results in every kind of register survive the runtime's slow
// path, which the first calls and all calls of the other modes take.
//
// RUN: widest=%if !target-aarch64 %{-march=native%}
// RUN: %clang -O0 $widest %s -o %t && %check %s %t
// RUN: %clang -O2 $widest %s -o %t && %check %s %t
// RUN: %clang -O2 $widest -fPIC -shared %s -o %t.so
// On Windows, main cannot be in a library.
// RUN: %if !target-windows %{ gcc %t.so -o %t && %check %s %t %}
// RUN: %clang -O2 $widest %s %own_hooks -o %t && %t
//
// EXPECT: path main;wide = 300
// EXPECT: path main;extended = 300
// EXPECT: path main;variadic = 300
// EXPECT: path main;windows = 300
// EXPECT: path main;keepsMost = 300
// EXPECT: path main;keepsAll = 300
// EXPECT: path main;*inRegisters = 300
// EXPECT: path main;pair = 300
// EXPECT: path main;redZone = 300

#include "TestProgram.h"

#include <stdarg.h>

#if defined(__AVX512F__)
enum { Lanes = 8 };
#elif defined(__AVX__)
enum { Lanes = 4 };
#else
enum { Lanes = 2 };
#endif
typedef double Vector __attribute__((vector_size(8 * Lanes)));

ROW Vector wide(Vector A, Vector B) { return A * B + A; }
ROW _Complex long double extended(long double X) {
  return __builtin_complex(X / 4, X * 2);
}
ROW __int128 pair(long High, long Low) { return (__int128)High << 64 | Low; }

ROW double variadic(int Count, ...) {
  va_list Arguments;
  va_start(Arguments, Count);
  double Sum = 0;
  while (Count--)
    Sum += va_arg(Arguments, double);
  va_end(Arguments);
  return Sum;
}

#ifdef __aarch64__
#define IN_REGISTERS __attribute__((aarch64_vector_pcs))
#else
#define IN_REGISTERS __attribute__((regcall))
#endif

ROW __attribute__((ms_abi)) double windows(long A, double B) { return A * B; }
ROW __attribute__((preserve_most)) long keepsMost(long A) { return A + 1; }
ROW __attribute__((preserve_all)) long keepsAll(long A) { return A + 2; }

ROW IN_REGISTERS static long inRegisters(long A, long B, long C, long D, long E,
                                         long F, long G, long H, long I, long J,
                                         long K) {
  return A + B + C + D + E + F + G + H + I + J * K;
}

ROW long redZone(long Seed) {
  volatile long Slots[12];
  for (int I = 0; I < 12; ++I)
    Slots[I] = Seed + I;
  return Slots[0] + Slots[11];
}

int main(void) {
  for (volatile long Round = 0; Round < 300; ++Round) {
    long N = Round;
    double X = (double)N;
    Vector Input;
    for (int I = 0; I < Lanes; ++I)
      Input[I] = X + I;
    Vector Output = wide(Input, Input + 1);
    REQUIRE(keepsAll(N) == N + 2 && keepsMost(N) == N + 1);
    for (int I = 0; I < Lanes; ++I)
      REQUIRE(Output[I] == (X + I) * (X + I + 2));
    REQUIRE(extended(X) == __builtin_complex(X / 4.0L, X * 2.0L));
    REQUIRE(variadic(8, X, X, X, X, X, X, X, 1.0) == 7 * X + 1);
    REQUIRE(windows(3, X) == 3 * X);
    REQUIRE(inRegisters(N, N, N, N, N, N, N, N, N, N, N) == 9 * N + N * N);
    REQUIRE(pair(N, N + 1) == ((__int128)N << 64) + N + 1);
    REQUIRE(redZone(N) == 2 * N + 11);
  }
}
