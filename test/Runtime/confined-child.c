// A child that is forked where it can create no file runs on, and its parent's
// report says that it is missing. Nothing is made inside a new root.
//
// Windows has no fork.
// UNSUPPORTED: target-windows
// REQUIRES: namespaces
// RUN: %clang -O2 %s -o %t && mkdir jail
// RUN: PPPROFILER_DIR=out unshare --map-root-user %t 2> complaint
// RUN: count 1 < complaint && rmdir jail
// RUN: %ppprofiler report out 2>&1 | grep 'a forked child could not create'

#include "TestProgram.h"

LEAF(serve)

int main(void) {
  REQUIRE(chroot("jail") == 0 && chdir("/") == 0);
  pid_t Child = fork();
  if (Child == 0) {
    serve();
    return 0;
  }
  awaitSuccess(Child);
}
