// A library that dlmopen loads leaves the program's thread keys alone.
//
// Windows has no dlmopen.
// UNSUPPORTED: target-windows
// RUN: %clang -O2 -DLIBRARY -fPIC -shared %s -o library.so
// RUN: %stock_clang -I%S/../Inputs -O2 %s -o %t && %t ./library.so

#ifdef LIBRARY
int answer(void) { return 42; }
#else
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "TestProgram.h"

#include <dlfcn.h>

int main(int Argc, char **Argv) {
  pthread_key_t Key;
  pthread_key_create(&Key, NULL);
  pthread_setspecific(Key, &Key);
  void *Library = dlmopen(LM_ID_NEWLM, Argv[1], RTLD_NOW);
  REQUIRE(Library && ((int (*)(void))dlsym(Library, "answer"))() == 42);
  REQUIRE(pthread_getspecific(Key) == &Key);
}
#endif
