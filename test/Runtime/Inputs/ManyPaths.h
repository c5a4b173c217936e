// A call of aN takes 3^N call paths, and calls a0 3^(N-1) times.

#include "TestProgram.h"

#define THREE(N, Body)                                                         \
  ROW void a##N(void) { Body; }                                                \
  ROW void b##N(void) { Body; }                                                \
  ROW void c##N(void) { Body; }
#define LAYER(N, Below) THREE(N, a##Below(); b##Below(); c##Below())

THREE(0, EFFECT())
LAYER(1, 0)
LAYER(2, 1)
LAYER(3, 2)
LAYER(4, 3)
LAYER(5, 4)
LAYER(6, 5)
LAYER(7, 6)
LAYER(8, 7)
LAYER(9, 8)
LAYER(10, 9)
