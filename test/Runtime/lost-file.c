// A program goes on when its profile is truncated or overwritten, and leaves the
// file as the user made it. Its own SIGBUS is as with stock clang.
//
// Windows lets nobody truncate a file that is mapped.
// UNSUPPORTED: target-windows
// RUN: %clang -O2 %s -o default
// RUN: %clang -O2 %light %s -static -o light
// RUN: %clang -O2 %s -Dmain=libraryMain -fPIC -shared -o test.so
// RUN: %stock_clang %S/Inputs/Host.c $PWD/test.so -o host
// RUN: export PPPROFILER_FILE=live.ppp
// RUN: ./default none true; mv live.ppp other
// RUN: for program in default light host; do for mode in profile trace; do \
// RUN:   for action in none handler ignored; do \
// RUN:     PPPROFILER_MODE=$mode ./$program $action ': > live.ppp' 2> said; \
// RUN:     count 1 < said; grep 'nothing more is recorded: .*live.ppp' said; \
// RUN:     test ! -s live.ppp; \
// RUN:   done; \
// RUN:   PPPROFILER_MODE=$mode ./$program idle 'sleep 0.02; cp other live.ppp' 2> said; \
// RUN:   grep 'nothing more is recorded' said; rm live.ppp; \
// RUN: done; done
// RUN: ./default idle 'sleep 0.02; cp other live.ppp' 2> said; cmp other live.ppp
// RUN: ./default idle 'sleep 0.02; head -c 999999 /dev/urandom > live.ppp' 2> said
// RUN: ./default threads 'truncate -s 4096 live.ppp' 2> said
// RUN: for round in 1 2 3 4 5 6 7 8; do ./default threads ': > live.ppp' 2> said; done
//
// RUN: for how in fault sent; do \
// RUN:   status=0; ./default $how true 2> said || status=$?; test $status = 135; \
// RUN: done

#define _GNU_SOURCE
#include "TestProgram.h"

#include <setjmp.h>
#include <sys/mman.h>

static volatile int Sink;

ROW static void inner(int Rounds) {
  for (int I = 0; I < Rounds; ++I)
    Sink = I;
}

ROW static void outer(void) { inner(Sink & 3); }

static volatile int IsDone;

ROW void *spin(void *Unused) {
  while (!IsDone)
    outer();
  return NULL;
}

static sigjmp_buf Recovery;
static volatile unsigned char *Missing;

NO_ROW static void recover(int Number, siginfo_t *Info, void *Context) {
  REQUIRE(Info->si_addr == Missing);
  siglongjmp(Recovery, 1);
}

NO_ROW static void touchMissingPage(void) {
  Missing = mmap(NULL, 1, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);
  Sink = *Missing;
  REQUIRE(!"it faults");
}

int main(int Argc, char **Argv) {
  const char *How = Argv[1];
  callForMs(outer, 10);
  struct sigaction Seen,
      Own = {.sa_sigaction = recover, .sa_flags = SA_SIGINFO | SA_RESETHAND};
  REQUIRE(sigaction(SIGBUS, same(How, "handler") ? &Own : NULL, &Seen) == 0);
  REQUIRE(Seen.sa_handler == SIG_DFL && !(Seen.sa_flags & SA_SIGINFO));
  if (same(How, "ignored"))
    REQUIRE(signal(SIGBUS, SIG_IGN) == SIG_DFL && raise(SIGBUS) == 0);
  pthread_t Threads[4];
  int Count = same(How, "threads") ? 4 : 0;
  for (int I = 0; I < Count; ++I)
    Threads[I] = startThread(spin, NULL);

  for (int I = 0; I < 1000; ++I) {
    if (I == 900)
      REQUIRE(system(Argv[2]) == 0);
    outer();
  }
  callForMs(outer, 10);

  IsDone = 1;
  for (int I = 0; I < Count; ++I)
    pthread_join(Threads[I], NULL);
  if (same(How, "sent"))
    raise(SIGBUS);
  if (same(How, "fault"))
    touchMissingPage();
  if (same(How, "handler")) {
    if (!sigsetjmp(Recovery, 1))
      touchMissingPage();
    REQUIRE(signal(SIGBUS, SIG_DFL) == SIG_DFL);
  }
  return 0;
}
