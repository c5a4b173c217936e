// A hot program notices nothing of the sampler: no wait is interrupted, and no
// signal reaches its handlers, sigwait or signalfd, whatever it blocks.
//
// Windows has no such signals.
// UNSUPPORTED: target-windows
// RUN: %clang -O2 %s -o %t
// DEFINE: %{run} = %check --modes=profile %s %t
// RUN: %{run} waits
// RUN: %{run} blocked-first
// RUN: %{run} blocked-later
// RUN: %{run} handlers-first
// RUN: %{run} handlers-later
// RUN: %{run} tiny-altstack
// RUN: env PPPROFILER_SAMPLING=off %{run} blocked-later
//
// EXPECT: calls tick = 4000..
// EXPECT: total main = 20..

#define _GNU_SOURCE
#include "TestProgram.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/mman.h>

// Time in probes is nobody's, so this must do more than its probe does.
ROW void tick(void) {
  for (int I = 0; I < 300; ++I)
    EFFECT();
}

ROW void unexpected(int Number) { REQUIRE(Number == 0); }

ROW void waits(void) {
  int Poller = epoll_create1(0);
  for (int I = 0; I < 20; ++I) {
    callForMs(tick, 3);
    struct epoll_event Event;
    REQUIRE(epoll_wait(Poller, &Event, 1, 1) == 0);
    REQUIRE(select(0, NULL, NULL, NULL, &(struct timeval){0, 500}) == 0);
  }
}

ROW void blockAll(void) {
  sigset_t All, None, Pending;
  sigfillset(&All);
  sigemptyset(&None);
  pthread_sigmask(SIG_BLOCK, &All, NULL);
  callForMs(tick, 40);
  sigpending(&Pending);
  REQUIRE(sigisemptyset(&Pending));
  REQUIRE(sigtimedwait(&All, NULL, &(struct timespec){0, 1000}) == -1);
  callForMs(tick, 20);
  REQUIRE(ppoll(NULL, 0, &(struct timespec){0, 1000000}, &None) == 0);
}

ROW void handleAll(void) {
  for (int Number = 1; Number <= SIGRTMAX; ++Number)
    if (Number != SIGCONT)
      signal(Number, unexpected);
  callForMs(tick, 60);
}

// The least that sigaltstack accepts cannot hold a signal frame with the
// vector registers of a recent processor.
ROW void tinyAltstack(void) {
  char *Pages =
      mmap(NULL, 1 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(Pages + 32768, 4096, PROT_READ | PROT_WRITE);
  sigaltstack(&(stack_t){.ss_sp = Pages + 32768, .ss_size = 2048}, NULL);
  callForMs(tick, 60);
}

int main(int Argc, char **Argv) {
  if (strstr(Argv[1], "later"))
    callForMs(tick, 40);
  if (strstr(Argv[1], "waits"))
    waits();
  else if (strstr(Argv[1], "blocked"))
    blockAll();
  else if (strstr(Argv[1], "handlers"))
    handleAll();
  else
    tinyAltstack();
}
