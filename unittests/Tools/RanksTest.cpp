#include "analysis/Spread.h"
#include "format/Launches.h"
#include "gtest/gtest.h"

using namespace llvm;

namespace ppprofiler {
namespace {

ProfileFile rankOn(StringRef Host, uint32_t Rank, uint64_t StartSeconds) {
  ProfileFile File{};
  File.Head.Host = Host;
  File.Head.Rank = Rank;
  File.Head.Command = "solver";
  format::ProcessRecord &Record = File.Head.Process;
  Record.Pid = Record.ProcessGroup = 100 + Rank;
  Record.ParentPid = 10 + Rank;
  Record.StartUnixNs = Record.StartNs = StartSeconds * 1000000000;
  Record.EndNs = Record.StartNs + 10000000000;
  return File;
}

TEST(Ranks, ThatOverlapAreOneRunOnAnyHosts) {
  auto Runs =
      groupIntoRuns({rankOn("a", 0, 1), rankOn("b", 1, 4), rankOn("a", 0, 60),
                     rankOn("b", 1, 61), rankOn("c", 2, 62)});
  ASSERT_EQ(Runs.size(), 2U);
  EXPECT_EQ(Runs[0].size(), 2U);
  EXPECT_EQ(Runs[1].size(), 3U);
}

TEST(Ranks, AddUpTheirProcessesAndLeaveOutTheLauncher) {
  Profile Job;
  Job.Functions.resize(2);
  const std::pair<std::optional<uint32_t>, uint64_t> Processes[] = {
      {0, 30}, {1, 20}, {1, 25}, {std::nullopt, 500}};
  for (auto [Rank, Ns] : Processes) {
    Thread &Running = Job.Threads.emplace_back();
    Running.Owner = Job.Processes.size();
    Running.Tree.edit(Metric::Time, Running.Tree.add(RootNode, 1)) = Ns;
    Job.Processes.emplace_back().Rank = Rank;
  }
  Spread Across = cantFail(spreadOver(cantFail(View::create(Job, {})),
                                      MemberKind::Rank, SortKey::Self, 0));
  ASSERT_NE(Across.worst(), nullptr);
  EXPECT_EQ(Across.Members[Across.worst()->Straggler], "rank 1");
  EXPECT_EQ(Across.worst()->Least, 30U);
  EXPECT_EQ(Across.worst()->Most, 45U);
}

} // namespace
} // namespace ppprofiler
