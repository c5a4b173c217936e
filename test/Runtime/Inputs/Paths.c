// About 90,000 call paths, then a call that must not be lost.

#include "ManyPaths.h"

LEAF(done)

int main(void) {
  a10();
  done();
}
