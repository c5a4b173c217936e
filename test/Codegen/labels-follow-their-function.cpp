// A function's labels and layout go wherever the linker sends its code: away with a
// second copy of an inline function, or with a function that nothing calls.
//
// Windows has no groups of sections.
// UNSUPPORTED: target-windows
// RUN: %clangxx -O2 -ffunction-sections -c %s -DFIRST -o first.o
// RUN: %clangxx -Oz -ffunction-sections -c %s -o second.o
// RUN: for linker in bfd %if lld %{ lld %} %if gold && !emulator %{ gold %} %if mold && !emulator %{ mold %}; do \
// RUN:   for objects in 'first.o second.o' 'second.o first.o'; do \
// RUN:     %clangxx -fuse-ld=$linker -Wl,--gc-sections $objects -o program; \
// RUN:     %check --modes=profile %s $PWD/program; \
// RUN:     llvm-nm %if emulator %{real/%}program | not grep neverCalled; done; done
//
// EXPECT: calls shared = 2

#include "TestProgram.h"

ROW inline int shared(int Count) {
  for (int I = 0; I < Count; ++I)
    EFFECT();
  return Count;
}

#ifdef FIRST
int neverCalled() { return shared(3); }
int other() { return shared(1); }
#else
int other();
int main() { return shared(1) - other(); }
#endif
