// Either attribute works on a declaration, a template, a method and a lambda.
// What is inlined into such a function, or is called by it, keeps its row.
//
// RUN: %clangxx -O0 -DOPT_OUT=no_instrument_function %s -o %t && %check %s %t
// RUN: %clangxx -O2 -g -DOPT_OUT=no_instrument_function %s -o %t && %check %s %t
// RUN: %clangxx -O2 -save-temps=obj -DOPT_OUT=no_instrument_function %s -o %t && %check %s %t
// RUN: %clangxx -O2 %source_level %s -o %t && %check %s %t
//
// EXPECT: path main;kept = 5
// EXPECT: path main;repeat;kept = 3
// EXPECT: rows * = 3

#include "TestProgram.h"

#ifndef OPT_OUT
#define OPT_OUT no_profile_instrument_function
#endif

static volatile int Times = 3;

LEAF(kept)

__attribute__((OPT_OUT)) void declared();
ROW void declared() { kept(); }

template <int> __attribute__((OPT_OUT)) ROW void generic() { kept(); }

struct Widget {
  __attribute__((OPT_OUT)) ROW Widget() { kept(); }
  __attribute__((OPT_OUT)) ROW static void method() { kept(); }
};

static void repeat() {
  for (int I = 0; I < Times; ++I)
    kept();
}

__attribute__((OPT_OUT)) ROW void hostsALoop() { repeat(); }

int main() {
  declared();
  generic<1>();
  const Widget Object;
  Widget::method();
  []() __attribute__((OPT_OUT)) ROW { kept(); }();
  hostsALoop();
}
