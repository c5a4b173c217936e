#include "analysis/Spread.h"

#include "support/Failure.h"
#include "llvm/ADT/MapVector.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

StringRef nounOf(MemberKind Kind) {
  static constexpr StringRef Nouns[] = {"thread", "process", "rank", "host"};
  return Nouns[static_cast<int>(Kind)];
}

const FunctionSpread *Spread::worst() const {
  auto Found = max_element(Functions, [](const auto &A, const auto &B) {
    return A.Most - A.mean() < B.Most - B.mean();
  });
  return Found != Functions.end() && Found->Most > Found->mean() ? &*Found
                                                                 : nullptr;
}

/// A member's title, and a number that tells it from others of that title.
using Member = std::pair<std::string, size_t>;

/// None for a thread of a process that has no rank.
static std::optional<Member> memberOf(const Profile &Source, size_t Index,
                                      MemberKind Kind) {
  const Thread &Running = Source.Threads[Index];
  const Process &Owner = Source.Processes[Running.Owner];
  switch (Kind) {
  case MemberKind::Thread:
    return Member(Running.title(), Index);
  case MemberKind::Process:
    return Member(Owner.title(), Running.Owner);
  case MemberKind::Host:
    return Member(Owner.Host.empty() ? "(unknown host)" : Owner.Host, 0);
  case MemberKind::Rank:
    break;
  }
  if (!Owner.Rank)
    return std::nullopt;
  return Member("rank " + std::to_string(*Owner.Rank), 0);
}

/// Takes time for the tree alone, however many rows other members have. OnPath
/// is all zeros before and after.
static void addMember(Spread &Whole, const CallTree &Tree,
                      std::vector<uint32_t> &OnPath) {
  assert(!Whole.Members.empty() && "the member is named first");
  std::vector<uint64_t> Below = Tree.totals(Whole.Measure);
  DenseMap<Label, uint64_t> Figures;
  ChildIndex(Tree).walk(
      [&](NodeId Index) {
        const CallNode &Node = Tree.Nodes[Index];
        bool IsOutermost = OnPath[Node.Callee]++ == 0;
        // A forked child has the path of its parent without having run it.
        if (!Tree.calls(Index) && !Below[Index])
          return true;
        uint64_t &Figure = Figures[Node.Callee];
        if (!Whole.IsTotal)
          Figure += Tree.self(Whole.Measure, Index);
        else if (IsOutermost)
          Figure += Below[Index];
        Whole.Functions[Node.Callee].Sampled |=
            Whole.IsTotal ? Node.TotalSampled : Node.SelfSampled;
        return true;
      },
      [&](NodeId Index) { --OnPath[Tree.Nodes[Index].Callee]; });

  for (auto [Row, Figure] : Figures) {
    FunctionSpread &Own = Whole.Functions[Row];
    if (!Own.Members++ || Figure > Own.Most)
      Own.Straggler = Whole.Members.size() - 1;
    Own.Row = Row;
    Own.Least = std::min(Own.Least, Figure);
    Own.Most = std::max(Own.Most, Figure);
    Own.Sum += Figure;
  }
}

Expected<Spread> spreadOver(const View &Shown, MemberKind Kind, SortKey Key,
                            double MinPercent) {
  if (Key == SortKey::PerCall || Key == SortKey::Longest)
    return failure("--by sorts by self, total, calls or name");
  MapVector<Member, std::vector<size_t>, std::map<Member, unsigned>> ThreadsOf;
  for (size_t Index : Shown.threads())
    if (std::optional<Member> Own = memberOf(Shown.profile(), Index, Kind))
      ThreadsOf[*Own].push_back(Index);
  if (ThreadsOf.empty() && Kind == MemberKind::Rank)
    return failure("--by=rank: no MPI or Slurm launcher gave these processes a "
                   "rank; use --by=process");

  ArrayRef<Row> Rows = Shown.rows();
  Spread Result{Kind,
                Key == SortKey::Calls ? Metric::Calls : Shown.metric(),
                Key == SortKey::Total,
                {},
                std::vector<FunctionSpread>(Rows.size())};
  std::vector<uint32_t> OnPath(Rows.size());
  uint64_t Whole = 0;
  for (const auto &[Own, Threads] : ThreadsOf) {
    Result.Members.push_back(Own.first);
    CallTree Tree = Shown.treeOf(Threads);
    Whole += Tree.sum(Result.Measure);
    addMember(Result, Tree, OnPath);
  }

  erase_if(Result.Functions, [&](const FunctionSpread &Own) {
    return !Own.Members || Own.Sum < percentOf(MinPercent, Whole);
  });
  auto Rank = [&](const FunctionSpread &Own) {
    return std::tuple(Key == SortKey::Name ? 0 : ~Own.Most,
                      StringRef(Rows[Own.Row].Name), Own.Row);
  };
  sort(Result.Functions,
       [&](const auto &A, const auto &B) { return Rank(A) < Rank(B); });
  return Result;
}

} // namespace ppprofiler
