// Time in the kernel, page faults and sleep go to the hot function that has them,
// and the wait for a core to the functions that run.
//
// Only perf events tell where faults are.
// REQUIRES: perf-events
// A fixed rate keeps them, however dear a busy machine makes the switches.
// RUN: export PPPROFILER_SAMPLING=2000
// RUN: for level in '' '%light'; do \
// RUN:   %clang -O2 $level %s -o %t; %check --modes=profile %s %t; done
//
// EXPECT: page_faults touch = 25000..55000
// EXPECT: page_faults compute = ..2000
// EXPECT: self_system_ns touch = 5000000..
// EXPECT: self_system_ns readZeros = 100000000..
// EXPECT: self_system_ns compute = ..20000000
// EXPECT: wait compute = 100..
// EXPECT: self seldom = ..30

#define _GNU_SOURCE
#include "TestProgram.h"

#include <fcntl.h>
#include <sys/mman.h>

enum { Page = 4096, Pages = 1000 };

static volatile unsigned State;
static int Zeros;

ROW void touch(char *Byte) { *Byte = 1; }

ROW void readZeros(void) {
  static char Buffer[16384];
  REQUIRE(read(Zeros, Buffer, sizeof Buffer) > 0);
}

ROW void compute(void) {
  for (int I = 0; I < 50; ++I)
    State = State * 5 + 1;
}

// Its timed calls ask for the thread's processor time, and the scheduler then
// notices that the thread has had its turn.
ROW void seldom(void) {
  for (int I = 0; I < 20000; ++I)
    State = State * 5 + 1;
}

NO_ROW static void shareTheCore(void) {
  stayOnThisCore();
  pid_t Rival = fork();
  for (pid_t Parent = getppid(); !Rival; State++)
    if (getppid() != Parent)
      _exit(0);
  for (int I = 0; I < 30; ++I) {
    callForMs(compute, 10);
    seldom();
  }
  kill(Rival, SIGKILL);
}

int main(void) {
  for (int Round = 0; Round < 40; ++Round) {
    char *Area = mmap(NULL, Page * Pages, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(Area, Page * Pages, MADV_NOHUGEPAGE);
    for (long I = 0; I < Pages; ++I)
      touch(Area + I * Page);
    munmap(Area, Page * Pages);
  }
  Zeros = open("/dev/zero", O_RDONLY);
  callForMs(readZeros, 200);
  shareTheCore();
}
