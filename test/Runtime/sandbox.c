// A program that locks itself down after it starts runs on: it may refuse
// system calls, or lower its own limits to nothing.
//
// Neither Windows nor qemu has filters on system calls.
// UNSUPPORTED: emulator
// RUN: %clang -O2 %s -o %t
// RUN: for mode in profile trace csv; do \
// RUN:   for how in refuse no-files; do PPPROFILER_MODE=$mode %t $how || exit 1; done; \
// RUN: done
// RUN: %check --modes=profile %s %t refuse
//
// EXPECT: calls tick = 300001

#include "TestProgram.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

LEAF(tick)

ROW void refuseAllButExit(void) {
  struct sock_filter Rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigreturn, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const struct sock_fprog Filter = {sizeof Rules / sizeof *Rules, Rules};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter) == 0);
}

ROW void forbidFiles(void) {
  const struct rlimit None = {0, 0};
  REQUIRE(setrlimit(RLIMIT_FSIZE, &None) == 0);
  REQUIRE(setrlimit(RLIMIT_NOFILE, &None) == 0);
}

int main(int Argc, char **Argv) {
  tick();
  if (same(Argv[1], "refuse"))
    refuseAllButExit();
  else
    forbidFiles();
  for (int I = 0; I < 300000; ++I)
    tick();
}
