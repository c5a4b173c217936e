#include "commands/WatchSender.h"

#include "commands/Output.h"
#include "support/Platform.h"
#include "support/Text.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace ppprofiler {

/// The shell gets the file as its first argument, and so never parses its name.
/// Each {} becomes that argument, in whatever quotes it stands.
static std::string scriptOf(StringRef Command) {
  std::string Script;
  char Quote = 0;
  while (!Command.empty()) {
    if (Command.consume_front("{}")) {
      Script += Quote == '"' ? "${1}" : Quote ? R"('"$1"')" : R"("$1")";
      continue;
    }
    char Letter = Command.front();
    size_t Length = Letter == '\\' && Quote != '\'' ? 2 : 1;
    if (Letter == Quote)
      Quote = 0;
    else if (!Quote && (Letter == '"' || Letter == '\''))
      Quote = Letter;
    Script += Command.take_front(Length);
    Command = Command.substr(Length);
  }
  return Script;
}

WatchSender::WatchSender(StringRef Command, WatchDirectory &Directory)
    : Script(scriptOf(Command)), Directory(Directory) {
  for (const std::string &Interval : Directory.unsent())
    add(Interval);
}

/// An empty Problem is success.
void WatchSender::finish(const std::string &Problem) {
  constexpr uint64_t FirstRestNs = 250'000'000;
  constexpr unsigned MostDoublings = 8;
  Running.reset();
  Job Done = std::move(Queue.front());
  Queue.pop_front();
  if (Problem.empty()) {
    Directory.markSent(Done.Interval);
    FailuresInRow = 0;
    return;
  }
  printWarnings(Done.Interval + ": the command " + Problem +
                "; the file is kept, and will be tried again");
  // It goes last, so that one bad file holds up no other.
  ++Done.Failures;
  Queue.push_back(std::move(Done));
  RestUntilNs = platform::monotonicNs() +
                (FirstRestNs << std::min(FailuresInRow++, MostDoublings));
}

void WatchSender::advance() {
  constexpr uint64_t LongestCommandNs = 300'000'000'000;
  std::string Message;
  if (Running) {
    // With a time to wait, this kills a command that does not end within it.
    bool IsOverdue = platform::monotonicNs() - StartedNs > LongestCommandNs;
    sys::ProcessInfo Ended = sys::Wait(*Running, IsOverdue ? 1 : 0, &Message);
    if (Ended.Pid == sys::ProcessInfo::InvalidPid && !IsOverdue)
      return;
    if (Ended.ReturnCode > 0)
      finish("ended with status " + std::to_string(Ended.ReturnCode));
    else
      finish(Ended.ReturnCode ? "failed: " + Message : "");
  }
  // The user, or the command itself, may have removed a file.
  while (!Queue.empty() && !sys::fs::exists(Queue.front().Interval)) {
    Directory.markSent(Queue.front().Interval);
    Queue.pop_front();
  }
  if (Queue.empty() || platform::monotonicNs() < RestUntilNs)
    return;
  bool HasFailed = false;
  StartedNs = platform::monotonicNs();
  Running = sys::ExecuteNoWait(
      "/bin/sh", {"sh", "-c", Script, "sh", Queue.front().Interval},
      std::nullopt, {StringRef(), std::nullopt, std::nullopt}, 0, &Message,
      &HasFailed);
  if (HasFailed)
    finish("could not be started: " + Message);
}

bool WatchSender::hasOnlyFailures(unsigned Times) const {
  return !Running &&
         (FailuresInRow > Times ||
          all_of(Queue, [&](const Job &Own) { return Own.Failures >= Times; }));
}

} // namespace ppprofiler
