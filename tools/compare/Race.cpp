#include "compare/Race.h"

#include "format/Inputs.h"
#include "support/Failure.h"
#include "support/Platform.h"
#include "support/ShellCommand.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace ppprofiler {

/// A ratio this near to 1 is what the layout of code alone can cause.
static constexpr double Negligible = 0.02;
/// An interval is tight once half its width is within either: this much of the
/// old time, or this part of the difference.
static constexpr double TightMargin = 0.01;
static constexpr double TightPartOfDifference = 0.08;
/// Fewer rounds may agree by chance.
static constexpr size_t LeastTightRounds = 8;
/// The profiles of so many rounds tell where the time went.
static constexpr size_t MostKeptRounds = 16;
/// A first round fills the caches. It counts only if it took this part of the
/// time that there is.
static constexpr uint64_t WarmUpDivisor = 10;

bool RaceResult::isTight() const {
  return Rounds.size() >= LeastTightRounds &&
         (Found.High - Found.Low) / 2 <=
             std::max(TightMargin,
                      TightPartOfDifference * std::abs(Found.Estimate - 1));
}

RaceVerdict RaceResult::verdict() const {
  if ((Found.Low <= 1 && Found.High >= 1) ||
      (Found.Low >= 1 - Negligible && Found.High <= 1 + Negligible))
    return RaceVerdict::Same;
  return Found.High < 1 ? RaceVerdict::Faster : RaceVerdict::Slower;
}

Change RaceResult::medianNs() const {
  assert(!Rounds.empty() && "a race has rounds");
  Change Median;
  for (bool IsNew : {false, true}) {
    std::vector<uint64_t> Ns;
    Ns.reserve(Rounds.size());
    for (const Change &Round : Rounds)
      Ns.push_back(Round[IsNew]);
    sort(Ns);
    Median[IsNew] = (Ns[(Ns.size() - 1) / 2] + Ns[Ns.size() / 2]) / 2;
  }
  return Median;
}

static std::string messagesOf(const RaceOptions &Options, bool IsNew) {
  return Options.Directory + (IsNew ? "/new.log" : "/old.log");
}

static std::string profilesOf(const RaceOptions &Options, bool IsNew,
                              size_t Round) {
  return Options.Directory + (IsNew ? "/new-" : "/old-") +
         std::to_string(Round);
}

static Error failureOf(const RaceOptions &Options, bool IsNew,
                       const Twine &How) {
  constexpr size_t MostShownBytes = 1000;
  std::string Text = ("'" + Options.Commands[IsNew] + "' " + How).str();
  if (auto Said = MemoryBuffer::getFile(messagesOf(Options, IsNew)))
    if (StringRef End = (*Said)->getBuffer().take_back(MostShownBytes).trim();
        !End.empty())
      Text += ", and wrote:\n" + End.str();
  return failure(Text);
}

static Expected<Change> runRound(const RaceOptions &Options, size_t Round) {
  // Neither command always follows the other.
  bool First = Round % 2;
  Change Ns;
  BaseAndNew<platform::ShellCommand> Running;
  auto Finish = [&](bool IsNew) -> Error {
    platform::ShellCommand::Ending End = Running[IsNew].wait();
    Ns[IsNew] = Options.Measure == Metric::Cpu ? End.CpuNs : End.WallNs;
    if (platform::wasInterrupted())
      return failure("interrupted");
    return End.Failure.empty() ? Error::success()
                               : failureOf(Options, IsNew, End.Failure);
  };
  for (bool IsNew : {First, !First}) {
    std::string Profiles = profilesOf(Options, IsNew, Round);
    if (std::error_code Code = sys::fs::create_directory(Profiles))
      return failure(Profiles + ": " + Code.message());
    if (std::error_code Code = Running[IsNew].start(
            Options.Commands[IsNew], Profiles, messagesOf(Options, IsNew)))
      return failure("cannot start '" + Options.Commands[IsNew] +
                     "': " + Code.message());
    if (!Options.IsTogether)
      if (Error Failure = Finish(IsNew))
        return Failure;
  }
  if (Options.IsTogether)
    for (bool IsNew : {First, !First})
      if (Error Failure = Finish(IsNew))
        return Failure;
  return Ns;
}

Expected<RaceResult> race(const RaceOptions &Options) {
  assert((!Options.IsTogether || Options.Measure == Metric::Cpu) &&
         "commands that share a core have no wall time of their own");
  if (Options.IsTogether)
    if (std::error_code Code = platform::stayOnOneCore())
      return failure("--together: cannot choose a core: " + Code.message());
  platform::noteInterrupts();
  RaceResult Result;
  uint64_t StartNs = platform::monotonicNs();
  size_t Estimated = 0;
  for (size_t Round = 0;; ++Round) {
    Expected<Change> Ns = runRound(Options, Round);
    if (!Ns)
      return Ns.takeError();
    uint64_t SpentNs = platform::monotonicNs() - StartNs;
    bool Counts = Round || SpentNs > Options.MaxNs / WarmUpDivisor;
    if (Counts)
      Result.Rounds.push_back(*Ns);
    for (bool IsNew : {false, true}) {
      std::string Profiles = profilesOf(Options, IsNew, Round);
      if (Counts && Result.Rounds.size() <= MostKeptRounds &&
          !expectedToOptional(profilesIn(Profiles, /*AndBelow=*/false))
               .value_or(std::vector<std::string>())
               .empty())
        Result.Profiles[IsNew].push_back(Profiles);
      else
        std::ignore = sys::fs::remove_directories(Profiles);
    }
    size_t Count = Result.Rounds.size();
    bool IsLast = SpentNs + SpentNs / (Round + 1) > Options.MaxNs;
    // Each look is one more chance to stop by luck, so they get rarer.
    if (Count < 2 || (!IsLast && Count < Estimated + Estimated / 4))
      continue;
    Estimated = Count;
    Result.Found = ratioOf(Result.Rounds);
    if (IsLast || Result.isTight())
      return Result;
  }
}

} // namespace ppprofiler
