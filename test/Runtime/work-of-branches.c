// Work is of the branches that were taken. So a check that never fails adds to it,
// though it makes the code behind it look less likely.

// RUN: for flags in -O2 '-O2 %light'; do \
// RUN:   %clang $flags %s -o program; rm -f *.ppp; ./program; \
// RUN:   %ppprofiler export --format=folded --metric=work | FileCheck %s; done
// CHECK-DAG: {{^}}main;checked [[#%u,CHECKED:]]
// CHECK-DAG: {{^}}main;seldom {{[1-9][0-9]{3}$}}
// CHECK-DAG: {{^}}main;unchecked [[#CHECKED - 2000]]

static volatile int Sink;

#define TEN(Code) Code Code Code Code Code Code Code Code Code Code

__attribute__((noinline)) void unchecked(void) { TEN(TEN(Sink = 2;)) }

__attribute__((noinline)) void checked(int IsValid) {
  if (IsValid) {
    TEN(TEN(Sink = 2;))
  }
}

__attribute__((noinline)) void seldom(int Round) {
  if (Round < 10) {
    TEN(TEN(Sink = 2;))
  }
}

int main(int Count, char **Arguments) {
  for (int I = 0; I < 1000; ++I) {
    unchecked();
    checked(Count);
    seldom(I);
  }
}
