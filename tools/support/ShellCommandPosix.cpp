#include "support/ShellCommand.h"

#include "support/Platform.h"
#include "llvm/Support/Errno.h"
#include <cassert>
#include <csignal>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace ppprofiler::platform {

static volatile std::sig_atomic_t IsInterrupted;
/// The command that is being waited for, or 0.
static volatile std::sig_atomic_t Awaited;

void noteInterrupts() {
  for (int Signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    auto Handler = [](int) {
      IsInterrupted = 1;
      if (Awaited)
        kill(-Awaited, SIGKILL);
    };
    if (std::signal(Signal, Handler) == SIG_IGN)
      std::signal(Signal, SIG_IGN);
  }
  // While it is ignored, no child can be waited for.
  std::signal(SIGCHLD, SIG_DFL);
}

bool wasInterrupted() { return IsInterrupted; }

std::error_code stayOnOneCore() {
  cpu_set_t Cores;
  CPU_ZERO(&Cores);
  int Core = sched_getcpu();
  if (Core >= 0)
    CPU_SET(Core, &Cores);
  if (Core < 0 || sched_setaffinity(0, sizeof Cores, &Cores) != 0)
    return {errno, std::generic_category()};
  return {};
}

std::error_code ShellCommand::start(const std::string &Line,
                                    const std::string &Profiles,
                                    const std::string &Messages) {
  assert(!Pid && "it is running already");
  std::string Directory = "PPPROFILER_DIR=" + Profiles;
  std::vector<const char *> Variables{Directory.c_str()};
  for (char **Each = environ; *Each; ++Each)
    if (llvm::StringRef Name = llvm::StringRef(*Each).split('=').first;
        Name != "PPPROFILER_DIR" && Name != "PPPROFILER_FILE")
      Variables.push_back(*Each);
  Variables.push_back(nullptr);
  const char *Arguments[] = {"sh", "-c", Line.c_str(), nullptr};

  posix_spawn_file_actions_t Files;
  posix_spawn_file_actions_init(&Files);
  posix_spawn_file_actions_addopen(&Files, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&Files, 1, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&Files, 2, Messages.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  // Without a terminal, a command that asks for a password fails. In a mere
  // process group it would be stopped for ever.
  posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETSID);
  StartNs = monotonicNs();
  int Code = posix_spawn(&Pid, "/bin/sh", &Files, &Attributes,
                         const_cast<char **>(Arguments),
                         const_cast<char **>(Variables.data()));
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Files);
  if (Code)
    Pid = 0;
  return {Code, std::generic_category()};
}

ShellCommand::Ending ShellCommand::wait() {
  assert(Pid && "it is not running");
  Awaited = Pid;
  if (IsInterrupted)
    kill(-Pid, SIGKILL);
  int Status = 0;
  rusage Usage{};
  pid_t Ended = llvm::sys::RetryAfterSignal(-1, wait4, Pid, &Status, 0, &Usage);
  Awaited = Pid = 0;

  Ending End;
  End.WallNs = monotonicNs() - StartNs;
  for (const timeval &Time : {Usage.ru_utime, Usage.ru_stime})
    End.CpuNs +=
        uint64_t(Time.tv_sec) * 1'000'000'000 + uint64_t(Time.tv_usec) * 1000;
  if (Ended < 0)
    End.Failure = "was lost: " + llvm::sys::StrError();
  else if (WIFSIGNALED(Status))
    End.Failure = "ended by signal " + std::to_string(WTERMSIG(Status));
  else if (WEXITSTATUS(Status))
    End.Failure = "exited with status " + std::to_string(WEXITSTATUS(Status));
  return End;
}

ShellCommand::~ShellCommand() {
  if (!Pid)
    return;
  kill(-Pid, SIGKILL);
  wait();
}

} // namespace ppprofiler::platform
