// Filtered kill|refuse CALL PROGRAM...: runs a program under a seccomp filter
// against one system call.

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CALL(Name) {#Name, SYS_##Name}

static const struct {
  const char *Name;
  unsigned Number;
} Calls[] = {CALL(clone),
             CALL(close_range),
             CALL(fcntl),
             CALL(flock),
             CALL(fsetxattr),
             CALL(ftruncate),
             CALL(getpgid),
             CALL(getrusage),
             CALL(ioctl),
             CALL(memfd_create),
             CALL(perf_event_open),
             CALL(prctl),
             CALL(process_vm_readv),
             CALL(sigaltstack),
             CALL(timer_create),
             CALL(timer_delete),
             CALL(timer_settime),
             CALL(uname)};

int main(int Argc, char **Argv) {
  unsigned Which = 0;
  while (strcmp(Calls[Which].Name, Argv[2]) != 0)
    ++Which;
  struct sock_filter Rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, Calls[Which].Number, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, strcmp(Argv[1], "kill")
                                    ? SECCOMP_RET_ERRNO | EPERM
                                    : SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const struct sock_fprog Filter = {sizeof Rules / sizeof *Rules, Rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter) == 0)
    execv(Argv[3], Argv + 3);
  return 127;
}
