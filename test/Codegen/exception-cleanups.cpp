// Destructors that run during unwinding go under the function that owns the
// object, even if they throw and catch on their own.
//
// RUN: %clangxx -O0 %s -o %t && %check %s %t
// RUN: %clangxx -O2 %s -o %t && %check %s %t
// RUN: %clangxx -O2 %source_level %s -o %t && %check %s %t
// RUN: %clangxx -O2 %s %own_hooks -o %t && %t
//
// EXPECT: path main;outer;wrongCatch;inner;fail = 300
// EXPECT: path main;outer;wrongCatch;inner;Guard::~Guard;fail = 300
// EXPECT: path main;outer;wrongCatch;inner;Guard::~Guard;released = 300
// EXPECT: path main;outer;Guard::~Guard;released = 300
// EXPECT: path main;handled = 300
// EXPECT: path main;Half::Half;Guard::~Guard;released = 1
// EXPECT: path main;Half::Half;handled = 1
// EXPECT: path main;rest = 1
// EXPECT: total rest = 100..
// EXPECT: total Half::Half = ..wall-110

#include "TestProgram.h"

LEAF(released)
LEAF(handled)
ROW int fail() { throw 1; }
ROW void rest() { sleepMs(110); }

struct Guard {
  ROW ~Guard() {
    try {
      fail();
    } catch (int) {
      released();
    }
  }
};

struct Half {
  Guard Built;
  int Unbuilt;
  ROW Half() try : Unbuilt(fail()) {
  } catch (int) {
    handled();
  }
};

ROW void inner() {
  const Guard Local;
  fail();
}

ROW void wrongCatch() try { inner(); } catch (long) {
  abort();
}

ROW void outer() {
  const Guard Local;
  wrongCatch();
}

int main() {
  for (int I = 0; I < 300; ++I) {
    try {
      outer();
    } catch (int) {
      handled();
    }
  }
  try {
    const Half Never;
  } catch (int) {
    rest();
  }
}
