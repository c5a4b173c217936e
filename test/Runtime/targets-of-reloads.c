// An indirect call is counted for the library that it reached, and not for an
// earlier one at the same address.
//
// UNSUPPORTED: target-windows
// RUN: for flags in -O2 '-O2 %light'; do \
// RUN:   for name in early later; do \
// RUN:     %clang $flags -shared -fPIC -DNAME=$name %s -o %t.$name; done; \
// RUN:   %clang $flags %s -o %t; %check --modes=profile %s %t %t.early %t.later; done
//
// EXPECT: site drive>early = 3000
// EXPECT: site drive>later = 6000

#include "TestProgram.h"

#include <dlfcn.h>

#ifdef NAME
LEAF(NAME)
#else
ROW static void drive(const char *Path, const char *Name, int Times) {
  void *Library = dlopen(Path, RTLD_NOW);
  REQUIRE(Library);
  void (*Function)(void) = (void (*)(void))dlsym(Library, Name);
  while (Times--)
    Function();
  dlclose(Library);
}

int main(int Count, char **Arguments) {
  for (int Round = 0; Round < 3; ++Round) {
    drive(Arguments[1], "early", 1000);
    drive(Arguments[2], "later", 2000);
  }
}
#endif
