#include "commands/WatchDirectory.h"

#include "commands/Output.h"
#include "format/TimeEvidence.h"
#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Chrono.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ppprofiler {

static constexpr StringRef StateMagic = "ppprofiler watch 1";

static uint64_t unixNs() {
  return std::chrono::nanoseconds(
             std::chrono::system_clock::now().time_since_epoch())
      .count();
}

static std::vector<std::string> namesIn(const Twine &Directory) {
  std::vector<std::string> Names;
  std::error_code Code;
  for (sys::fs::directory_iterator Entry(Directory, Code), End;
       Entry != End && !Code; Entry.increment(Code))
    Names.push_back(sys::path::filename(Entry->path()).str());
  sort(Names);
  return Names;
}

/// What is not removed now is tried again later.
static void discard(const Twine &Path) {
  [[maybe_unused]] std::error_code Code = sys::fs::remove(Path);
}

static Error writeFile(const std::string &Path, ArrayRef<StringRef> Parts) {
  auto Write = [&](raw_ostream &Out) {
    for (StringRef Part : Parts)
      Out << Part;
    return Error::success();
  };
  return writeOutput(Path, Write, Readers::Owner);
}

/// "server.1234.20250301T140320.123456Z.ppp". No shell or URL needs it quoted.
static std::string nameOfInterval(const format::ProcessRecord &Record,
                                  uint64_t StartUnixNs) {
  constexpr size_t LongestProgram = 64;
  std::string Program =
      baseName(spanText(Record, Record.Command).split('\0').first)
          .take_front(LongestProgram)
          .ltrim(".-")
          .str();
  for (char &Letter : Program)
    if (!isAlnum(Letter) && Letter != '-' && Letter != '.')
      Letter = '_';
  constexpr uint64_t Second = 1'000'000'000;
  return formatv("{0}.{1}.{2:%Y%m%dT%H%M%S}.{3,0+6}Z.ppp",
                 Program.empty() ? "program" : Program, Record.Pid,
                 sys::toUtcTime(static_cast<std::time_t>(StartUnixNs / Second)),
                 StartUnixNs % Second / 1000);
}

bool WatchDirectory::isNameOfInterval(StringRef Path) {
  constexpr StringRef Shape = ".00000000T000000.000000Z.ppp";
  return Path.size() > Shape.size() &&
         all_of(zip(Path.take_back(Shape.size()), Shape), [](auto Pair) {
           auto [Letter, Wanted] = Pair;
           return Wanted == '0' ? isDigit(Letter) : Letter == Wanted;
         });
}

std::string WatchDirectory::keyOf(const format::ProcessRecord &Record) {
  return formatv("{0}-{1}-{2}", Record.Pid, Record.StartUnixNs, Record.StartNs);
}

std::string WatchDirectory::notePath(const Twine &Name) const {
  return (Path + "/.watch/" + Name).str();
}

/// Their names, without the suffix.
std::vector<std::string> WatchDirectory::notes(StringRef Suffix) const {
  std::vector<std::string> Found;
  for (const std::string &Whole : namesIn(notePath("")))
    if (StringRef Name = Whole; Name.consume_back(Suffix))
      Found.push_back(Name.str());
  return Found;
}

Expected<WatchDirectory> WatchDirectory::open(StringRef Path,
                                              bool MarksUnsent) {
  WatchDirectory Result;
  // A command would take such a path for an option.
  Result.Path = ((Path.starts_with("-") ? "./" : "") + Path).str();
  while (Result.Path.size() > 1 && Result.Path.back() == '/')
    Result.Path.pop_back();
  Result.MarksUnsent = MarksUnsent;
  // It stays open, and so locked, until the process ends.
  int Lock = -1;
  std::error_code Code = sys::fs::create_directories(Result.Path + "/.watch");
  if (!Code)
    Code = sys::fs::openFileForWrite(Result.notePath("lock"), Lock);
  if (Code)
    return failure(Path + ": " + Code.message());
  // One that has just been killed may need a moment to end.
  if (sys::fs::tryLockFile(Lock, std::chrono::seconds(1)))
    return failure(Path + ": another 'ppprofiler watch' is writing there");
  if (Error Failure = Result.recover())
    return Failure;
  return Result;
}

static Error damagedState(const std::string &Path) {
  return failure(Path + ": damaged. Remove it and the intervals of its "
                        "process, which then begin again at its start");
}

Expected<std::string> WatchDirectory::readState(const std::string &Key,
                                                State &Into) {
  std::string File = notePath(Key + ".state");
  auto Buffer = MemoryBuffer::getFile(File);
  if (!Buffer)
    return failure(File + ": " + Buffer.getError().message());
  SmallVector<StringRef, 5> Fields;
  (*Buffer)->getBuffer().split(Fields, '\0', /*MaxSplit=*/4);
  if (Fields.size() != 5 || Fields[0] != StateMagic)
    return damagedState(File);
  Into.Source = Fields[1];
  Into.LastInterval = Fields[2];
  Into.IsFinished = Fields[3] == "finished";
  return Fields[4].str();
}

Error WatchDirectory::recover() {
  for (const std::string &Key : notes(".state"))
    if (Error Failure = readState(Key, States[Key]).takeError())
      return Failure;
  for (const std::string &Name : notes(".new")) {
    if (none_of(make_second_range(States),
                [&](const State &Own) { return Own.LastInterval == Name; }))
      discard(notePath(Name + ".new"));
    else if (Error Failure = publish(Name))
      return Failure;
  }
  for (const std::string &Name : namesIn(notePath("")))
    if (StringRef(Name).contains(".partial-"))
      discard(notePath(Name));
  return Error::success();
}

Error WatchDirectory::publish(const std::string &Name) {
  if (MarksUnsent)
    if (Error Failure = writeFile(notePath(Name + ".unsent"), {}))
      return Failure;
  if (std::error_code Code =
          sys::fs::rename(notePath(Name + ".new"), Path + "/" + Name))
    return failure(Path + "/" + Name + ": " + Code.message());
  return Error::success();
}

bool WatchDirectory::isFinished(const std::string &Key) const {
  auto Found = States.find(Key);
  return Found != States.end() && Found->second.IsFinished;
}

Expected<std::string> WatchDirectory::addInterval(const Recording &File,
                                                  StringRef Source,
                                                  bool IsLast) {
  const ProcessRecords &Records = File.processes().front();
  std::string Key = keyOf(*Records.Process);
  State &Own = States[Key];
  assert(!Own.IsFinished && "a process has one last interval");
  // The last one may have failed at its very end. No state would name it again.
  if (sys::fs::exists(notePath(Own.LastInterval + ".new")))
    if (Error Failure = publish(Own.LastInterval))
      return Failure;
  // After a failure, the state on the disk is the true one.
  std::optional<Baseline> SoFar = std::exchange(Own.SoFar, std::nullopt);
  if (Own.LastInterval.empty()) {
    SoFar.emplace();
  } else if (!SoFar) {
    Expected<std::string> Encoded = readState(Key, Own);
    if (!Encoded)
      return Encoded.takeError();
    SoFar = Baseline::decode(*Encoded, File.records().size());
    if (!SoFar)
      return damagedState(notePath(Key + ".state"));
  }
  if (!IsLast && lastKnownNs(Records) <= SoFar->EndNs) {
    Own.SoFar = std::move(SoFar);
    return "";
  }

  std::string Name = nameOfInterval(
      *Records.Process,
      SoFar->EndUnixNs ? SoFar->EndUnixNs : Records.Process->StartUnixNs);
  SmallString<256> Absolute(Source);
  [[maybe_unused]] std::error_code Code = sys::fs::make_absolute(Absolute);
  if (Error Failure = writeFile(notePath(Name + ".new"),
                                {cutInterval(File, *SoFar, unixNs())}))
    return Failure;
  StringRef End("\0", 1);
  if (Error Failure = writeFile(notePath(Key + ".state"),
                                {StateMagic, End, Absolute, End, Name, End,
                                 IsLast ? "finished" : "running", End,
                                 IsLast ? "" : SoFar->encode()}))
    return Failure;
  Own = {Absolute.str().str(), Name, IsLast,
         IsLast ? std::nullopt : std::move(SoFar)};
  if (Error Failure = publish(Name))
    return Failure;
  return Path + "/" + Name;
}

void WatchDirectory::forgetGone(
    function_ref<bool(const std::string &)> IsFollowed) {
  for (auto Next = States.begin(); Next != States.end();) {
    auto Own = Next++;
    const auto &[Key, Known] = *Own;
    if (IsFollowed(Key) ||
        sys::fs::exists(notePath(Known.LastInterval + ".new")))
      continue;
    // A file that cannot be read just now may yet be the same.
    std::optional<Recording::Peek> Head = Recording::peek(Known.Source);
    if (Head ? keyOf(Head->Process) == Key : sys::fs::exists(Known.Source))
      continue;
    discard(notePath(Key + ".state"));
    States.erase(Own);
  }
}

void WatchDirectory::removeOlderThan(uint64_t AgeNs) {
  for (const std::string &Name : namesIn(Path)) {
    std::string File = Path + "/" + Name;
    sys::fs::file_status Status;
    if (!isNameOfInterval(Name) ||
        sys::fs::status(File, Status, /*follow=*/false) ||
        lessOrZero(
            unixNs(),
            Status.getLastModificationTime().time_since_epoch().count()) <=
            AgeNs ||
        sys::fs::exists(notePath(Name + ".unsent")))
      continue;
    if (std::optional<Recording::Peek> Head = Recording::peek(File);
        Head && (Head->Process.Flags & format::ProcessIsInterval))
      discard(File);
  }
}

std::vector<std::string> WatchDirectory::unsent() const {
  std::vector<std::string> Paths;
  for (const std::string &Name : notes(".unsent"))
    Paths.push_back(Path + "/" + Name);
  return Paths;
}

void WatchDirectory::markSent(StringRef Interval) {
  discard(notePath(sys::path::filename(Interval) + ".unsent"));
}

} // namespace ppprofiler
