#include "Shared.h"

__attribute__((noinline)) static int helper(int Value) {
  return fromHeader(Value) * 2;
}

int replaceable(void) { return helper(1) + helper(2); }
