// Runs and times the user's commands. LLVM's own sys::Wait neither tells an
// exit status from a failure to start, nor ends a command's children.

#ifndef PPPROFILER_TOOLS_SUPPORT_SHELLCOMMAND_H
#define PPPROFILER_TOOLS_SUPPORT_SHELLCOMMAND_H

#include <cstdint>
#include <string>
#include <system_error>

namespace ppprofiler::platform {

/// It has a process group of its own, which is killed if nobody waits for it.
class ShellCommand {
public:
  struct Ending {
    /// Such as "exited with status 3"; empty after a success.
    std::string Failure;
    uint64_t WallNs = 0;
    /// With that of the children that it waited for.
    uint64_t CpuNs = 0;
  };

  ShellCommand() = default;
  ShellCommand(const ShellCommand &) = delete;
  ~ShellCommand();

  /// It reads nothing, and its output is dropped. Its standard error goes to
  /// the file Messages, and its profiles into the directory Profiles.
  std::error_code start(const std::string &Line, const std::string &Profiles,
                        const std::string &Messages);
  /// An interrupt kills the command.
  Ending wait();

private:
  int Pid = 0;
  uint64_t StartNs = 0;
};

/// From now on, the signals that ask this process to end only make
/// wasInterrupted true, so that it can clean up.
void noteInterrupts();
bool wasInterrupted();

/// Keeps this process, and those that it starts, on the core that it runs on.
std::error_code stayOnOneCore();

} // namespace ppprofiler::platform

#endif
