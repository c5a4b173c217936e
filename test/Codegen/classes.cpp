// Thunks, virtual bases, lambdas and the initialisers that the compiler writes.
//
// RUN: %clangxx -O0 %s -o %t && %check %s %t
// RUN: %clangxx -O2 %s -o %t && %check %s %t
// RUN: %clangxx -O2 %source_level %s %own_hooks -o %t && %t
//
// EXPECT: calls Both::print = 10
// EXPECT: calls Both::clone = 10
// EXPECT: path main;*Both::print;tick = 10
// EXPECT: calls Base::Base = 1
// EXPECT: calls Base::~Base = 1
// EXPECT: calls *operator() = 11
// EXPECT: calls seed = 3

#include "TestProgram.h"

#include <cstdarg>

LEAF(tick)

ROW int seed() noexcept {
  EFFECT();
  return 4;
}

struct Base {
  ROW Base() { EFFECT(); }
  ROW ~Base() { EFFECT(); }
};

struct Left : virtual Base {
  virtual ~Left() = default;
};

struct Right : virtual Base {
  virtual ~Right() = default;
  virtual int print(int Count, ...) = 0;
  virtual Right *clone() = 0;
};

struct Both : Left, Right {
  ROW int print(int Count, ...) override {
    va_list Arguments;
    va_start(Arguments, Count);
    const double Value = va_arg(Arguments, double);
    va_end(Arguments);
    tick();
    return Count + static_cast<int>(Value);
  }
  ROW Both *clone() override {
    EFFECT();
    return this;
  }
};

static const int Global = seed();
static thread_local const int PerThread = seed();
static const auto AtFileScope = []() ROW { EFFECT(); };

int main() {
  Right *volatile Object = new Both;
  for (int I = 0; I < 10; ++I) {
    static const int Local = seed();
    REQUIRE(Object->clone()->print(Local, 2.0) == Global + PerThread - 2);
    [&]() ROW { EFFECT(); }();
  }
  AtFileScope();
  delete Object;
}
