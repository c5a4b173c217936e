// A daemon forks twice, moves, clears its environment, and reuses every
// descriptor. Its files stay its own, and its profile grows where it began.
//
// Windows has no fork, and qemu lets no process wait for its orphans.
// UNSUPPORTED: emulator
// RUN: %clang -O2 %s -o %t && %check %s %t
//
// EXPECT: calls a0 = 4374
// EXPECT: calls serve = 1
// EXPECT: calls main = 1

#define _GNU_SOURCE
#include "Inputs/ManyPaths.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

ROW void serve(void) {
  close_range(0, ~0U, 0);
  int Log = open("log", O_CREAT | O_RDWR, 0600);
  struct rlimit Limit;
  getrlimit(RLIMIT_NOFILE, &Limit);
  for (int Number = 1; Number < 1100 && Number < Limit.rlim_cur; ++Number)
    dup2(Log, Number);
  b8();
  struct stat State;
  REQUIRE(fstat(Log, &State) == 0 && State.st_size == 0);
  REQUIRE(unlink("log") == 0);
}

int main(void) {
  REQUIRE(mkdir("home", 0700) == 0);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (fork() == 0) {
    REQUIRE(chdir("home") == 0 && clearenv() == 0);
    umask(0077);
    REQUIRE(daemon(1, 0) == 0);
    serve();
    exit(0);
  }
  for (int Status; wait(&Status) > 0;)
    REQUIRE(Status == 0);
  REQUIRE(rmdir("home") == 0);
  a8();
}
