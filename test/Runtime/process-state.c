// Probes leave errno, the floating-point environment, the signal mask, dlerror
// and the numbers of new descriptors as they were, even if recording fails.
//
// RUN: %clang -O0 %s -lm -o %t && %check %s %t
// RUN: %clang -O2 %s -lm -o %t && %check %s %t
// RUN: PPPROFILER_FILE=%t/below-a-file.ppp %t 2>&1 | count 1
//
// EXPECT: calls tick = 4000..

#define _GNU_SOURCE
#include "TestProgram.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>

ROW void tick(void) {
  REQUIRE(errno == EDOM);
#ifdef _WIN32
  REQUIRE(GetLastError() == ERROR_BAD_UNIT);
#endif
  errno = ERANGE;
}

NO_ROW static void checkedTick(void) {
  errno = EDOM;
#ifdef _WIN32
  SetLastError(ERROR_BAD_UNIT);
#endif
  tick();
  REQUIRE(errno == ERANGE);
}

NO_ROW static void *run(void *Unused) {
  int Lowest = dup(1);
  close(Lowest);
  REQUIRE(dlopen("/no/such/library.so", RTLD_NOW) == NULL);
  fesetround(FE_UPWARD);
  feclearexcept(FE_ALL_EXCEPT);
#ifndef _WIN32
  feenableexcept(FE_ALL_EXCEPT);
#endif

  callForMs(checkedTick, 30);

  REQUIRE(fetestexcept(FE_ALL_EXCEPT) == 0 && fegetround() == FE_UPWARD);
  REQUIRE(dup(1) == Lowest);
#ifndef _WIN32
  REQUIRE(dlerror() != NULL);
  sigset_t Mask;
  sigemptyset(&Mask);
  pthread_sigmask(SIG_BLOCK, NULL, &Mask);
  REQUIRE(sigisemptyset(&Mask));
#endif
  return NULL;
}

NO_ROW int main(void) {
  REQUIRE(errno == 0);
  run(NULL);
  return pthread_join(startThread(run, NULL), NULL);
}
