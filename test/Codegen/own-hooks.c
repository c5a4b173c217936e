// A program's own hooks get every event however they are linked, the program
// sees what they do, and our runtime writes nothing.
//
// DEFINE: %{hooks} = %S/Inputs/CountingHooks.c
// DEFINE: %{works} = -o %t && %check --modes=profile,trace,off %s %t
// RUN: %clang -O0 %s %{hooks} %{works}
// RUN: %clang -O2 -static %s %{hooks} %{works}
// RUN: %clang -O2 -flto -fuse-ld=lld %s %{hooks} %{works}
// RUN: %clang -O2 -flto=thin -fuse-ld=lld -fvisibility=hidden %s %{hooks} %{works}
// On Windows, only this clang's link finds them, and only in the same module.
// RUN: %if !target-windows %{ %clang -O2 -fPIC -shared %{hooks} -o %t.hooks.so && %clang -O2 %s %t.hooks.so %{works} %}
// RUN: %if !target-windows %{ %clang -O2 -fPIC -shared %s -o %t.main.so && %clang -O2 %{hooks} %t.main.so %{works} %}
// RUN: %if !target-windows %{ %clang -O2 -c %s -o %t.o && gcc %t.o %{hooks} %{works} %}
//
// EXPECT: files = 0

#include "TestProgram.h"

extern int Entries, Exits;

// Without its hooks this function touches no memory.
ROW int square(int Value) { return Value * Value; }

int main(int Argc, char **Argv) {
  int Sum = 0;
  for (int I = 0; I < 1000 * Argc; ++I)
    Sum += square(I);
  REQUIRE(Sum == 332833500);
  EFFECT();
  REQUIRE(Entries == 1001 && Exits == 1000);
}
