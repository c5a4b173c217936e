#include "commands/Flags.h"
#include "commands/Output.h"
#include "commands/WatchSender.h"
#include "format/History.h"
#include "format/Inputs.h"
#include "support/Failure.h"
#include "support/Platform.h"
#include "support/Text.h"
#include "llvm/ADT/StringSet.h"
#include <thread>

using namespace llvm;

namespace ppprofiler {

namespace {

struct WatchFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  Option<std::string> Every{
      Sub, "every", cl::value_desc("TIME"), cl::Required,
      cl::desc("The length of an interval, such as 10s or 1min")};
  Option<std::string> Output{Sub, "o", cl::value_desc("DIR"), cl::Required,
                             cl::desc("The directory to write into")};
  Option<std::string> Keep{
      Sub, "keep", cl::value_desc("TIME"),
      cl::desc("Remove interval files older than this, such as 2h or 7d")};
  Option<std::string> Exec{
      Sub, "exec", cl::value_desc("COMMAND"),
      cl::desc(
          "Run this shell command on each new file; {} stands for the file")};
};

/// Keeps a profile within reach, as a restarted server may take its name.
class OpenProfile {
public:
  explicit OpenProfile(const std::string &Path)
      : File(expectedToOptional(sys::fs::openNativeFileForRead(Path))) {}
  OpenProfile(const OpenProfile &) = delete;
  OpenProfile &operator=(const OpenProfile &) = delete;
  ~OpenProfile() {
    // Nothing was written, so a failure to close loses nothing.
    if (File)
      consumeError(errorCodeToError(sys::fs::closeFile(*File)));
  }

  std::string path() const {
    return File ? platform::pathOfOpenFile(*File) : "";
  }

private:
  std::optional<int> File;
};

/// A process whose last interval is yet to be written.
struct Followed {
  /// Where its profile was last seen.
  std::string Path;
  std::optional<OpenProfile> Held;
  /// It had noted its end at the last look, but still held its file.
  bool WasEnding = false;
};

class Watcher {
public:
  Watcher(WatchDirectory &Directory, WatchSender *Sender)
      : Directory(Directory), Sender(Sender) {}

  /// Looks for new processes among the files that were named, and with
  /// InDirectories also among the others.
  void discover(bool InDirectories);

  /// Writes the last interval of each process that has ended, and with IsDue an
  /// interval of all others.
  void cut(bool IsDue);

  bool followsAny() const { return !Processes.empty(); }
  /// Whether the last interval of any process could not be written.
  bool HasGivenUp = false;

private:
  void consider(const std::string &Path, bool IsNamed);
  /// False once there is no more to do for the process.
  bool cut(const std::string &Key, Followed &Own, bool IsDue);
  Error write(const std::string &Path, const Recording::Peek &Head,
              const Followed &Own, bool IsLast);
  void warnOnce(const std::string &Warning) {
    if (Warned.insert(Warning).second)
      printWarnings(Warning);
  }

  WatchDirectory &Directory;
  WatchSender *Sender;
  std::map<std::string, Followed> Processes;
  /// The keys of all profiles that the last look has found.
  StringSet<> Present;
  StringSet<> Warned;
};

} // namespace

static Expected<ExitStatus> runWatch();
static WatchFlags Watch{
    {"watch", "Save a profile of each running process at regular intervals",
     runWatch}};

/// Empty for a profile that can be cut.
static StringRef obstacleOf(const Recording::Peek &Head) {
  if (Head.FileNameHash == 0U || Head.Process.End == format::Ending::Snapshot)
    return "a ppprofiler command wrote this file, so there is no process to "
           "watch";
  if (!(Head.Process.Flags & format::ProcessHasHistory))
    return "watch needs a program of this release that runs in profile mode";
  return "";
}

void Watcher::consider(const std::string &Path, bool IsNamed) {
  // Half of the usual limit on open files.
  constexpr size_t MostHeld = 512;
  std::optional<Recording::Peek> Head = Recording::peek(Path);
  if (!Head)
    return;
  if (StringRef Obstacle = obstacleOf(*Head); !Obstacle.empty()) {
    if (Head->IsLive)
      warnOnce(Path + ": " + Obstacle.str());
    return;
  }
  // A copy would end the intervals of the process that it was taken from.
  if (!IsNamed && !Head->HasWriter &&
      Head->FileNameHash !=
          format::hashOfFileName(Path.data(), Path.data() + Path.size()))
    return;
  std::string Key = WatchDirectory::keyOf(Head->Process);
  Present.insert(Key);
  if (Directory.isFinished(Key))
    return;
  auto [Slot, IsNew] = Processes.try_emplace(Key);
  if (IsNew || Head->HasWriter)
    Slot->second.Path = Path;
  if (IsNew && Head->HasWriter && Processes.size() <= MostHeld)
    Slot->second.Held.emplace(Path);
}

void Watcher::discover(bool InDirectories) {
  if (InDirectories)
    Present.clear();
  std::string Default = defaultDirectory();
  ArrayRef<std::string> Arguments = Watch.Inputs.Arguments;
  for (const std::string &Argument : Arguments.empty() ? Default : Arguments) {
    if (!sys::fs::is_directory(Argument)) {
      consider(Argument, /*IsNamed=*/true);
    } else if (InDirectories) {
      auto Paths = profilesIn(Argument, /*AndBelow=*/!Arguments.empty());
      if (!Paths) {
        warnOnce(toString(Paths.takeError()));
        continue;
      }
      for (const std::string &Path : *Paths)
        if (!WatchDirectory::isNameOfInterval(Path))
          consider(Path, /*IsNamed=*/false);
    }
  }
  if (InDirectories)
    Directory.forgetGone([&](const std::string &Key) {
      return Present.contains(Key) || Processes.count(Key);
    });
}

Error Watcher::write(const std::string &Path, const Recording::Peek &Head,
                     const Followed &Own, bool IsLast) {
  Expected<Recording> File = Recording::open(Path);
  if (!File)
    return File.takeError();
  // A copy across a reset, a stop or a start has counts from both sides of it.
  std::optional<Recording::Peek> After = Recording::peek(Path);
  auto StateOf = [](const format::ProcessRecord &Record) {
    return std::tuple(Record.StartNs, Record.StoppedAtNs, Record.PausedNs);
  };
  if (!After || StateOf(After->Process) != StateOf(Head.Process))
    return Error::success();
  if (File->processes().size() != 1 ||
      !hasHistory(*File->processes().front().Process))
    return failure(Own.Path + ": damaged: no process writes such a file");
  Expected<std::string> Interval =
      Directory.addInterval(*File, Own.Path, IsLast);
  if (Interval && !Interval->empty() && Sender)
    Sender->add(*Interval);
  return Interval.takeError();
}

bool Watcher::cut(const std::string &Key, Followed &Own, bool IsDue) {
  std::optional<Recording::Peek> Head;
  auto IsAt = [&](const std::string &Path) {
    Head = Recording::peek(Path);
    return Head && WatchDirectory::keyOf(Head->Process) == Key;
  };
  std::string Path = Own.Path;
  // After a reset it has another key, and is found anew.
  if (!IsAt(Path)) {
    if (!Own.Held || !IsAt(Own.Held->path()))
      return false;
    Path = Own.Held->path();
  }

  // A forked child that records nothing may hold its parent's file for good.
  bool IsEnding = Head->Process.End != format::Ending::Unknown;
  bool IsLast =
      (std::exchange(Own.WasEnding, IsEnding) && IsEnding) || !Head->HasWriter;
  if (!IsLast && (!IsDue || IsEnding))
    return true;
  if (Error Failure = write(Path, *Head, Own, IsLast)) {
    printWarnings(toString(std::move(Failure)));
    HasGivenUp |= IsLast;
    return !IsLast;
  }
  return !Directory.isFinished(Key);
}

void Watcher::cut(bool IsDue) {
  for (auto Next = Processes.begin(); Next != Processes.end();)
    Next = cut(Next->first, Next->second, IsDue) ? std::next(Next)
                                                 : Processes.erase(Next);
}

/// Whether the arguments are all files, whose processes will end.
static Expected<bool> checkInputs() {
  constexpr unsigned Tries = 50;
  bool AreFiles = !Watch.Inputs.Arguments.empty();
  for (const std::string &Argument : Watch.Inputs.Arguments) {
    // A process that was started along with this one may be writing its header.
    for (unsigned Try = 0; Try < Tries && !sys::fs::is_directory(Argument) &&
                           !Recording::peek(Argument);
         ++Try)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (sys::fs::is_directory(Argument)) {
      AreFiles = false;
      continue;
    }
    Expected<std::vector<ProfileFile>> Files = findProfiles(Argument);
    if (!Files)
      return Files.takeError();
    if (StringRef Obstacle = obstacleOf(Files->front().Head); !Obstacle.empty())
      return failure(Argument + ": " + Obstacle);
  }
  return AreFiles;
}

/// Gives the command a few more tries at what it has not taken.
static Error drain(WatchSender &Sender) {
  constexpr unsigned Tries = 3;
  for (Sender.advance(); !Sender.hasOnlyFailures(Tries); Sender.advance())
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  if (!Sender.unsent())
    return Error::success();
  return failure("the --exec command has not succeeded for " +
                 countOf(Sender.unsent(), "file") + " in " + Watch.Output +
                 "; run the same 'ppprofiler watch' again to retry");
}

static Expected<ExitStatus> runWatch() {
  constexpr uint64_t ShortestIntervalNs = 10'000'000;
  // How soon it sees that a process, or a command, has ended.
  constexpr uint64_t GlanceNs = 250'000'000;
  constexpr uint64_t GlanceAtCommandNs = 20'000'000;

  uint64_t EveryNs = 0;
  uint64_t KeepNs = 0;
  if (Error Failure = durationOf(Watch.Every).moveInto(EveryNs))
    return Failure;
  if (Error Failure = durationOf(Watch.Keep).moveInto(KeepNs))
    return Failure;
  if (EveryNs < ShortestIntervalNs)
    return failure("--every must be 10ms or more");
  if (Watch.Output.empty() || Watch.Output == "-")
    return failure("-o needs a directory");
  bool Sends = Watch.Exec.getNumOccurrences();
  if (Sends && !StringRef(Watch.Exec).contains("{}"))
    return failure("--exec needs {} where the file goes, as in "
                   "--exec='gzip -k {}'");
  Expected<bool> WillEnd = checkInputs();
  if (!WillEnd)
    return WillEnd.takeError();
  Expected<WatchDirectory> Directory =
      WatchDirectory::open(Watch.Output, Sends);
  if (!Directory)
    return Directory.takeError();
  std::optional<WatchSender> Sender;
  if (Sends)
    Sender.emplace(Watch.Exec, *Directory);

  Watcher Cutter(*Directory, Sender ? &*Sender : nullptr);
  uint64_t DueNs = platform::monotonicNs() + EveryNs;
  for (bool IsFirst = true;; IsFirst = false) {
    uint64_t NowNs = platform::monotonicNs();
    bool IsDue = NowNs >= DueNs;
    if (IsDue)
      DueNs += (NowNs - DueNs) / EveryNs * EveryNs + EveryNs;
    if (IsFirst || IsDue || *WillEnd) {
      Cutter.discover(/*InDirectories=*/IsFirst || IsDue);
      Cutter.cut(IsDue);
    }
    // A process that has just been reset is followed under a new key.
    if (*WillEnd && !Cutter.followsAny() && !Cutter.HasGivenUp)
      Cutter.discover(/*InDirectories=*/false);
    if (*WillEnd && !Cutter.followsAny())
      break;
    if (Sender)
      Sender->advance();
    if (IsDue && Watch.Keep.getNumOccurrences())
      Directory->removeOlderThan(KeepNs);
    uint64_t SleepNs = lessOrZero(DueNs, platform::monotonicNs());
    if (Sender && Sender->unsent())
      SleepNs = std::min(SleepNs, GlanceAtCommandNs);
    else if (*WillEnd)
      SleepNs = std::min(SleepNs, GlanceNs);
    std::this_thread::sleep_for(std::chrono::nanoseconds(SleepNs));
  }
  Error Unsent = Sender ? drain(*Sender) : Error::success();
  if (Watch.Keep.getNumOccurrences())
    Directory->removeOlderThan(KeepNs);
  if (Unsent)
    return Unsent;
  if (Cutter.HasGivenUp)
    return failure("a process's last interval could not be written; run the "
                   "same 'ppprofiler watch' again to retry");
  return ExitStatus::Success;
}

} // namespace ppprofiler
