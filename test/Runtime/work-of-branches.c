// A branch that has no count is guessed, and the exact count of a call behind
// it may exceed the guess. That must not cancel the function's other work.

// RUN: %clang -O2 %s -o program
// RUN: ./program
// RUN: %ppprofiler export --format=folded --metric=work | FileCheck %s
// CHECK: {{^}}main;choose {{[1-9][0-9]{4}$}}

static volatile int Sink;

__attribute__((noinline)) static void usual(void) { Sink = 0; }

#define TEN(Code) Code Code Code Code Code Code Code Code Code Code

__attribute__((noinline)) void choose(int Outer, int Inner) {
  if (!Outer)
    return;
  Sink = 1;
  if (Inner) {
    usual();
    return;
  }
  TEN(TEN(Sink = 2;))
}

int main(int Count, char **Arguments) {
  for (int I = 0; I < 1000; ++I)
    choose(Count, Count);
}
