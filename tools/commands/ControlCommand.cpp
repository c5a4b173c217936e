// Writes a request into the file of a running process, and waits there for its
// answer. So whoever may write the profile may control it.

#include "commands/Flags.h"
#include "commands/Output.h"
#include "format/FileAccess.h"
#include "format/Inputs.h"
#include "support/Failure.h"
#include "support/Platform.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include <thread>

using namespace llvm;

namespace ppprofiler {

using format::Action;

namespace {

struct ControlFlags {
  Command Sub;
  ListOption Arguments{
      Sub, cl::Positional,
      cl::desc("start|stop|reset|heap-on|heap-off [FILE|DIR|PID...]")};
  Option<std::string> Timeout{
      Sub, "timeout", cl::value_desc("TIME"),
      cl::desc("How long to wait for the process to act (default: 5s)")};
};

/// A request that has been written, and may await its answer.
struct Posted {
  std::string Path;
  uint32_t Pid;
  uint32_t Serial;
};

} // namespace

static Expected<ExitStatus> runControl();
static ControlFlags Control{
    {"control",
     "Start, stop or reset recording, or track the heap, in a running process",
     runControl}};

static constexpr std::pair<StringRef, Action> Actions[] = {
    {"start", Action::Start},
    {"stop", Action::Stop},
    {"reset", Action::Reset},
    {"heap-on", Action::HeapOn},
    {"heap-off", Action::HeapOff}};

static uint32_t serialOf(uint32_t Word) {
  return Word >> format::RequestCodeBits;
}

static uint8_t codeOf(uint32_t Word) { return static_cast<uint8_t>(Word); }

static bool isRunning(const std::string &Path) {
  std::optional<Recording::Peek> Head = Recording::peek(Path);
  return Head && Head->IsLive;
}

static Expected<std::vector<std::string>> profilesOfPid(uint32_t Pid) {
  ErrorOr<std::vector<std::string>> Paths = platform::filesMappedBy(Pid);
  if (Paths.getError() == std::errc::no_such_file_or_directory)
    return failure(Twine(Pid) + " is neither a file nor a running process");
  if (!Paths)
    return failure("process " + Twine(Pid) + ": " + Paths.getError().message() +
                   "; name its profile instead");
  erase_if(*Paths, std::not_fn(isRunning));
  if (Paths->empty())
    return failure("process " + Twine(Pid) + " writes no profile");
  return std::move(*Paths);
}

static Expected<std::vector<std::string>>
runningProfiles(ArrayRef<std::string> Argument) {
  if (uint32_t Pid = 0; !Argument.empty() && !sys::fs::exists(Argument[0]) &&
                        !StringRef(Argument[0]).getAsInteger(10, Pid))
    return profilesOfPid(Pid);
  Expected<std::vector<ProfileFile>> Files = findProfiles(Argument);
  if (!Files)
    return Files.takeError();
  std::vector<std::string> Paths;
  for (const ProfileFile &File : *Files)
    if (File.Head.IsLive)
      Paths.push_back(File.Path);
  if (Paths.empty())
    return failure((Argument.empty() ? defaultDirectory() : Argument[0]) +
                   ": no running process writes a profile there");
  return Paths;
}

static Expected<Posted> post(const std::string &Path, Action Wanted) {
  int File = -1;
  if (std::error_code Code = sys::fs::openFileForReadWrite(
          Path, File, sys::fs::CD_OpenExisting, sys::fs::OF_None))
    return failure(Path + ": " + Code.message() +
                   "; controlling a process needs write access to its profile");
  raw_fd_ostream Out(File, /*shouldClose=*/true, /*unbuffered=*/true);
  format::FileHeader Header{};
  format::ProcessRecord Record{};
  // The lock keeps two commands from taking one serial number.
  if (sys::fs::tryLockFile(File, std::chrono::seconds(1)) ||
      !readHeader(File, Header) || !readAt(File, Header.HeaderSize, Record))
    return failure(Path +
                   ": another command has locked this file, or it has changed");
  if (Header.Version != format::Version ||
      !(Record.Flags & format::ProcessHasHistory))
    return failure(Path + ": control needs a program that was built by this "
                          "release and runs in profile mode");

  for (auto [Name, Known] : Actions)
    if (serialOf(Record.Request) != serialOf(Record.Answer) &&
        Known == Action{codeOf(Record.Request)} && Known != Wanted)
      printWarnings(Path + ": this replaces '" + Name.str() +
                    "', on which the process had not acted");
  uint32_t Request = (serialOf(Record.Request) + 1) << format::RequestCodeBits |
                     static_cast<uint32_t>(Wanted);
  Out.seek(Header.HeaderSize + offsetof(format::ProcessRecord, Request));
  Out.write(reinterpret_cast<const char *>(&Request), sizeof Request);
  if (std::error_code Code = Out.error()) {
    Out.clear_error();
    return failure(Path + ": " + Code.message());
  }
  return Posted{Path, Record.Pid, serialOf(Request)};
}

static Error await(const Posted &Own, StringRef Name, uint64_t LimitNs,
                   uint64_t PostedNs) {
  std::string Who = Own.Path + ": process " + std::to_string(Own.Pid);
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    std::optional<Recording::Peek> Head = Recording::peek(Own.Path);
    bool IsSame = Head && Head->Process.Pid == Own.Pid;
    if (IsSame && serialOf(Head->Process.Answer) == Own.Serial) {
      if (format::Outcome{codeOf(Head->Process.Answer)} ==
          format::Outcome::Done)
        return Error::success();
      return failure(
          Who +
          " cannot track its heap: it is static, runs under "
          "a sanitizer or in a sandbox, was forked by a process with threads, "
          "or has no memory to spare. Start it with PPPROFILER_HEAP=on");
    }
    if (!IsSame || !Head->IsLive)
      return failure(Who + " ended before it acted on '" + Name + "'");
    if (serialOf(Head->Process.Request) != Own.Serial)
      return failure(Who + " got another request before it answered '" + Name +
                     "'");
    if (platform::monotonicNs() - PostedNs >= LimitNs)
      return failure(Who + " has not acted on '" + Name + "' within " +
                     formatDuration(LimitNs) +
                     ". It may be idle or stopped, and will act when it next "
                     "runs, unless another request replaces this one");
  }
}

static Expected<ExitStatus> runControl() {
  constexpr uint64_t UsualLimitNs = 5'000'000'000;
  Expected<uint64_t> LimitNs = durationOf(Control.Timeout);
  if (!LimitNs)
    return LimitNs.takeError();
  if (!Control.Timeout.getNumOccurrences())
    *LimitNs = UsualLimitNs;
  ArrayRef<std::string> Arguments = Control.Arguments;
  const auto *Wanted = find_if(Actions, [&](const auto &Known) {
    return !Arguments.empty() && Known.first == Arguments.front();
  });
  if (Wanted == std::end(Actions))
    return failure("control needs one of " +
                   join(make_first_range(Actions), ", ") +
                   ", and then a profile or a process id");

  std::vector<std::string> Paths;
  Arguments = Arguments.drop_front();
  do {
    auto Found = runningProfiles(Arguments.take_front());
    if (!Found)
      return Found.takeError();
    for (const std::string &Path : *Found)
      if (none_of(Paths, [&](const std::string &Other) {
            return sys::fs::equivalent(Path, Other);
          }))
        Paths.push_back(Path);
    Arguments = Arguments.drop_front(Arguments.empty() ? 0 : 1);
  } while (!Arguments.empty());

  Error Failures = Error::success();
  std::vector<Posted> All;
  for (const std::string &Path : Paths) {
    if (Expected<Posted> Own = post(Path, Wanted->second))
      All.push_back(std::move(*Own));
    else
      Failures = joinErrors(std::move(Failures), Own.takeError());
  }
  uint64_t PostedNs = platform::monotonicNs();
  for (const Posted &Own : All)
    Failures = joinErrors(std::move(Failures),
                          await(Own, Wanted->first, *LimitNs, PostedNs));
  return successUnless(std::move(Failures));
}

} // namespace ppprofiler
