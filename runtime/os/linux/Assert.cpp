#include "support/Assert.h"

#include "Syscall.h"

#include <unistd.h>

#ifdef PPPROFILER_CHECKED
// A trap would reach the program's own handlers, which may swallow it.
void ppprofiler::rt::failAssertion(const char *Message) {
  constexpr int Status = 70;
  os::sys(SYS_write, STDERR_FILENO, Message, Bytes(Message).Size);
  os::sys(SYS_exit_group, Status);
  __builtin_trap();
}
#endif
