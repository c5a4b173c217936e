#include "format/Launches.h"

#include "llvm/ADT/IntEqClasses.h"
#include <list>
#include <map>
#include <tuple>

using namespace llvm;

namespace ppprofiler {

uint64_t ProfileFile::lifeNs() const {
  const format::ProcessRecord &Record = Head.Process;
  if (Head.IsLive)
    return ~uint64_t{0};
  if (!Record.EndNs)
    return lessOrZero(ModifiedUnixNs, Record.StartUnixNs);
  return lessOrZero(Record.EndNs, Record.StartNs) + Record.PausedNs;
}

/// From the end of one process to the start of the other; 0 if they overlap.
static uint64_t gapNs(const ProfileFile &Earlier, const ProfileFile &Later) {
  return lessOrZero(Later.start().nsSince(Earlier.start()), Earlier.lifeNs());
}

/// Whether two processes that overlap are of one launch. A common parent is not
/// enough, as a shell is that of a server and of all commands after it.
static bool areSiblings(const ProfileFile &Earlier, const ProfileFile &Later) {
  constexpr uint64_t TogetherNs = 1000000000;
  auto ProgramOf = [](const ProfileFile &File) {
    return StringRef(File.Head.Command).split('\0').first;
  };
  int Signs = int{ProgramOf(Earlier) == ProgramOf(Later)} +
              int{Later.start().nsSince(Earlier.start()) < TogetherNs};
  // Ranks may be on several hosts, and each in a group of its own.
  if (Earlier.Head.Rank && Later.Head.Rank)
    return Signs > 0;
  Signs += int{Earlier->ProcessGroup == Later->ProcessGroup};
  return Signs > 1 && Earlier->ParentPid == Later->ParentPid &&
         Earlier.Head.Host == Later.Head.Host;
}

/// Whether Earlier, which started no later, led to Later.
static bool started(const ProfileFile &Earlier, const ProfileFile &Later) {
  // A pid may be used again, but hardly this soon after its process ended.
  constexpr uint64_t PidReuseNs = 2000000000;
  if (Earlier.Head.Host != Later.Head.Host)
    return false;
  uint64_t GapNs = gapNs(Earlier, Later);
  bool EndIsVague = Earlier->End == format::Ending::Unknown ||
                    Earlier->End == format::Ending::Exec;
  if (Later->ParentPid == Earlier->Pid)
    return EndIsVague || GapNs < PidReuseNs;
  if (Later->Pid == Earlier->Pid)
    return Earlier->End == format::Ending::Exec ||
           (EndIsVague && GapNs < PidReuseNs);
  // An unprofiled process, such as a shell, may stand between the two.
  return !GapNs && Later->ProcessGroup == Earlier->ProcessGroup &&
         Later->ParentPid != Earlier->ParentPid;
}

/// Orders by start, and drops snapshots and merged files that repeat a process.
static void keepOriginals(std::vector<ProfileFile> &Files) {
  auto Order = [](const ProfileFile &File) {
    return std::tuple(
        File.start(), File->Pid, File->End == format::Ending::Snapshot,
        File->End == format::Ending::Snapshot ? ~File->EndNs
                                              : File.ModifiedUnixNs);
  };
  std::sort(Files.begin(), Files.end(),
            [&](auto &A, auto &B) { return Order(A) < Order(B); });
  auto IsSame = [](const ProfileFile &A, const ProfileFile &B) {
    return A.start() == B.start() && A->Pid == B->Pid;
  };
  Files.erase(std::unique(Files.begin(), Files.end(), IsSame), Files.end());
}

/// Joins each process to the latest that could have started it, or else to a
/// sibling.
static IntEqClasses findRelatives(ArrayRef<ProfileFile> Files) {
  IntEqClasses Runs(Files.size());
  std::map<std::pair<StringRef, uint32_t>, unsigned> LatestWithPid;
  // The latest first. Each leaves when a search finds that it has ended.
  std::list<unsigned> Alive;
  for (unsigned Index = 0; Index < Files.size(); ++Index) {
    const ProfileFile &Later = Files[Index];
    std::optional<unsigned> Relative;
    for (auto Next = Alive.begin(); Next != Alive.end() && !Relative;) {
      const ProfileFile &Earlier = Files[*Next];
      if (gapNs(Earlier, Later))
        Next = Alive.erase(Next);
      else if (started(Earlier, Later) || areSiblings(Earlier, Later))
        Relative = *Next;
      else
        ++Next;
    }
    for (uint32_t Pid : {Later->ParentPid, Later->Pid})
      if (auto Found = LatestWithPid.find({Later.Head.Host, Pid});
          Found != LatestWithPid.end() && started(Files[Found->second], Later))
        Relative = std::max(Relative.value_or(0), Found->second);
    if (Relative)
      Runs.join(*Relative, Index);
    LatestWithPid[{Later.Head.Host, Later->Pid}] = Index;
    Alive.push_front(Index);
  }
  Runs.compress();
  return Runs;
}

std::vector<std::vector<ProfileFile>>
groupIntoRuns(std::vector<ProfileFile> Files) {
  keepOriginals(Files);
  IntEqClasses RunOf = findRelatives(Files);
  std::vector<std::vector<ProfileFile>> Runs(RunOf.getNumClasses());
  for (auto [Index, File] : enumerate(Files))
    Runs[RunOf[Index]].push_back(std::move(File));
  sort(Runs, [](const auto &A, const auto &B) {
    return std::pair(A.back().start(), A.back()->Pid) <
           std::pair(B.back().start(), B.back()->Pid);
  });
  return Runs;
}

} // namespace ppprofiler
