// A hot program runs others in every way, fails an exec and carries on, then
// replaces itself. Each image keeps its calls, and inherits nothing of ours.
//
// Windows has no exec.
// UNSUPPORTED: target-windows
// RUN: %clang -O0 %s -o %t && %check %s %t
// RUN: %clang -O2 %s -o %t && env PPPROFILER_FILE=one.ppp %check --modes=profile,trace %s %t
//
// EXPECT: calls main = 5
// EXPECT: path main;newImage = 4
// EXPECT: path main;viaVfork;resumed = 1
// EXPECT: path main;resumed = 3
// EXPECT: files = 5..

#define _GNU_SOURCE
#include "TestProgram.h"

#include <spawn.h>

static char *Again[3];

LEAF(tick)
LEAF(resumed)
LEAF(newImage)

ROW void replace(void) {
  execv(Again[0], Again);
  _exit(1);
}

ROW void viaVfork(void) {
  pid_t Child = vfork();
  if (Child == 0)
    replace();
  resumed();
  awaitSuccess(Child);
}

ROW void vforkThatFails(void) {
  pid_t Child = vfork();
  if (Child == 0) {
    execl("/no/such/program", "program", NULL);
    _exit(0);
  }
  awaitSuccess(Child);
}

int main(int Argc, char **Argv) {
  if (Argc > 1) {
    newImage();
    return 0;
  }
  Again[0] = Argv[0];
  Again[1] = "again";
  long Calls = callForMs(tick, 20);
  viaVfork();
  vforkThatFails();
  resumed();

  pid_t Child;
  REQUIRE(posix_spawn(&Child, Again[0], NULL, NULL, Again, environ) == 0);
  awaitSuccess(Child);
  if ((Child = fork()) == 0) {
    execv(Again[0], Again);
    _exit(1);
  }
  awaitSuccess(Child);
  REQUIRE(system("! ls -l /proc/self/fd | grep ppprofile") == 0);
  resumed();

  REQUIRE(execl("/no/such/program", "program", NULL) == -1 && errno == ENOENT);
  Calls += callForMs(tick, 10);
  resumed();
  printf("EXPECT: calls tick = %ld\n", Calls);
  fflush(stdout);
  replace();
}
