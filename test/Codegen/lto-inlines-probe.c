// A hot function that LTO inlines, probe and all, does not take its caller's time.
//
// REQUIRES: lld
// RUN: %clang -O2 -flto -DLIBRARY -c %s -o library.o
// RUN: %clang -O2 -flto -fuse-ld=lld %s library.o -o %t
// RUN: %check --modes=profile %s %t
//
// EXPECT: self heavy = 100..

#include "TestProgram.h"

#ifdef LIBRARY
void tiny(void) { EFFECT(); }
#else
void tiny(void);

ROW void heavy(void) {
  for (Deadline End = afterCpuMs(300); isBefore(&End);) {
    for (int Round = 0; Round < 2000; ++Round) {
      tiny();
      for (int I = 0; I < 500; ++I)
        EFFECT();
    }
  }
}

int main(void) { heavy(); }
#endif
