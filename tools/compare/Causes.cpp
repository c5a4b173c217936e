// One changed call changes all that lies below it. This finds the one.

#include "compare/Comparison.h"

#include <algorithm>
#include <map>

using namespace llvm;

namespace ppprofiler {

/// Whether a caller's change accounts for that of its callee. It need not do so
/// exactly, as the added calls may have had other arguments.
static bool accountsFor(const Change &Caller, const Change &Callee) {
  if (!Caller.Base || !Caller.New)
    return true;
  if (!Caller.size() || Caller.grew() != Callee.grew())
    return false;
  auto RatioOf = [](const Change &Calls) {
    return double(std::min(Calls.Base, Calls.New)) /
           double(std::max(Calls.Base, Calls.New));
  };
  return 1 - RatioOf(Callee) <= 1.5 * (1 - RatioOf(Caller));
}

static std::vector<Cause> topmostChanges(const BaseAndNew<CallTree> &Trees,
                                         const BaseAndNew<size_t> &RunCount,
                                         const Comparison &Known) {
  TreeMerger Merged;
  BaseAndNew<std::vector<NodeId>> Places{Merged.addPaths(Trees.Base),
                                         Merged.addPaths(Trees.New)};
  CallTree Union = Merged.take();
  std::vector<Change> Calls(Union.size());
  std::vector<Change> SelfNs(Union.size());
  for (bool IsNew : {false, true}) {
    for (auto [Node, Place] : zip(Trees[IsNew].Nodes, Places[IsNew])) {
      Calls[Place][IsNew] = meanOf(Node.Calls, RunCount[IsNew]);
      SelfNs[Place][IsNew] = meanOf(Node.SelfNs, RunCount[IsNew]);
    }
  }

  std::map<const EdgeChange *, Cause> ByEdge;
  std::vector<Cause *> Blamed(Union.size());
  for (NodeId Index = 1; Index < Union.size(); ++Index) {
    const CallNode &Node = Union.Nodes[Index];
    if (!Calls[Index].size())
      continue;
    Blamed[Index] = Blamed[Node.Parent];
    if (!Blamed[Index] || !accountsFor(Calls[Node.Parent], Calls[Index])) {
      // Calls that only moved from one path to another are no change.
      const EdgeChange *Edge =
          Known.edge(Union.Nodes[Node.Parent].Callee, Node.Callee);
      if (Edge && Edge->Calls.size())
        Blamed[Index] =
            &ByEdge.try_emplace(Edge, Cause{*Edge, {}, {}}).first->second;
    }
    if (Cause *Found = Blamed[Index]) {
      Found->CallsBelow += Calls[Index];
      Found->NsBelow += SelfNs[Index];
    }
  }
  auto Causes = make_second_range(ByEdge);
  return {Causes.begin(), Causes.end()};
}

static bool makesObjects(const NameParts &Name) {
  return Name.Role != NameParts::Kind::Plain &&
         Name.Role != NameParts::Kind::Destructor;
}

/// More objects made are more destroyed, wherever that happens.
static void joinDestructors(std::vector<Cause> &Causes, ArrayRef<Row> Rows) {
  std::vector<NameParts> Names;
  std::vector<size_t> Makers;
  for (const Cause &One : Causes) {
    if (makesObjects(Names.emplace_back(*Rows[One.Edge.Callee].Source)))
      Makers.push_back(Names.size() - 1);
  }
  std::vector<bool> Joined(Causes.size());
  for (size_t Index = 0; Index < Causes.size(); ++Index) {
    if (Names[Index].Role != NameParts::Kind::Destructor)
      continue;
    const Cause &Undoing = Causes[Index];
    int BestFit = 0;
    Cause *Best = nullptr;
    for (size_t Maker : Makers) {
      const EdgeChange &Making = Causes[Maker].Edge;
      int Fit = 2 * int{Names[Maker].Scope == Names[Index].Scope} +
                int{Making.Caller == Undoing.Edge.Caller};
      if (Making.Calls.grew() == Undoing.Edge.Calls.grew() && Fit > BestFit) {
        BestFit = Fit;
        Best = &Causes[Maker];
      }
    }
    if (!Best)
      continue;
    Best->CallsBelow += Undoing.CallsBelow;
    Best->NsBelow += Undoing.NsBelow;
    Joined[Index] = true;
  }
  std::vector<Cause> Kept;
  for (size_t Index = 0; Index < Causes.size(); ++Index)
    if (!Joined[Index])
      Kept.push_back(Causes[Index]);
  Causes = std::move(Kept);
}

std::vector<Cause> findCauses(const BaseAndNew<CallTree> &Trees,
                              const BaseAndNew<size_t> &RunCount,
                              const Comparison &Known, ArrayRef<Row> Rows) {
  std::vector<Cause> Causes = topmostChanges(Trees, RunCount, Known);
  joinDestructors(Causes, Rows);
  // Of equal changes, one that inlining may explain comes last.
  auto Rank = [&](const Cause &One) {
    return std::tuple(
        One.CallsBelow.size(), Known.Functions[One.Edge.Callee].Note.empty(),
        One.CallsBelow.grew(), ~One.Edge.Caller, ~One.Edge.Callee);
  };
  std::sort(Causes.begin(), Causes.end(),
            [&](const Cause &A, const Cause &B) { return Rank(A) > Rank(B); });
  return Causes;
}

} // namespace ppprofiler
