// A program that limits itself, asks about seccomp, or runs code that cannot be
// read, goes on as it would, and is still recorded.
//
// Windows has no such limits.
// UNSUPPORTED: target-windows
// RUN: %clang -O2 %s -o %t && %check %s %t
//
// EXPECT: calls inChild = 1
// EXPECT: calls last = 1

#include "TestProgram.h"

#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

LEAF(hot)
LEAF(inChild)
LEAF(last)

static void runUnreadableLoop(void) {
#ifdef __aarch64__
  // subs x0, x0, #1; b.ne back; ret
  static const unsigned Loop[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0};
#else
  // dec %rdi; jnz back; ret
  static const unsigned char Loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
#endif
  void *Page = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(Page, Loop, sizeof Loop);
  REQUIRE(mprotect(Page, 4096, PROT_EXEC) == 0);
  ((void (*)(long))Page)(100000000);
}

int main(void) {
  for (int I = 0; I < 5000; ++I)
    hot();
  runUnreadableLoop();

  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL) != 0);
  if (fork() == 0) {
    inChild();
    return 0;
  }
  wait(NULL);

  struct rlimit Addresses = {64 << 20, 64 << 20};
  REQUIRE(setrlimit(RLIMIT_AS, &Addresses) == 0);
  void *volatile Block = malloc(16 << 20);
  REQUIRE(Block);
  free(Block);
  last();
}
