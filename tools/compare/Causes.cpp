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
    for (auto [Node, Place] : enumerate(Places[IsNew])) {
      Calls[Place][IsNew] = meanOf(Trees[IsNew].calls(Node), RunCount[IsNew]);
      SelfNs[Place][IsNew] =
          meanOf(Trees[IsNew].self(Metric::Time, Node), RunCount[IsNew]);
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

namespace {

/// A cause, with what its callee's name says about it.
struct Suspect {
  Cause Own;
  NameParts Name;
  bool IsLibrary = Name.isStandardLibrary();
  bool Destroys = Name.Role == NameParts::Kind::Destructor;
  bool Makes = Name.Role != NameParts::Kind::Plain && !Destroys;
  bool IsJoined = false;
};

} // namespace

/// How well Effect is explained as a consequence of Origin; 0 for not at all.
static int fitOf(const Suspect &Effect, const Suspect &Origin) {
  const EdgeChange &Later = Effect.Own.Edge;
  const EdgeChange &Earlier = Origin.Own.Edge;
  if (Later.Calls.grew() != Earlier.Calls.grew())
    return 0;
  // More objects made are more destroyed, wherever that happens.
  if (Effect.Destroys && Origin.Makes && Effect.Name.Scope == Origin.Name.Scope)
    return Later.Caller == Earlier.Caller ? 3 : 2;
  // An inlined destructor leaves only the calls that it makes for its members.
  bool IsCleanup = Effect.Destroys || (Effect.IsLibrary && !Effect.Makes);
  return IsCleanup && Origin.Makes && Later.Caller == Earlier.Caller &&
         (Effect.Destroys || Origin.Name.Role == NameParts::Kind::Copy);
}

static void joinConsequences(std::vector<Cause> &Causes, ArrayRef<Row> Rows) {
  std::vector<Suspect> Suspects;
  Suspects.reserve(Causes.size());
  std::vector<Suspect *> Makers;
  for (const Cause &One : Causes) {
    Suspects.push_back({One, NameParts(*Rows[One.Edge.Callee].Source)});
    if (Suspects.back().Makes)
      Makers.push_back(&Suspects.back());
  }
  for (Suspect &Effect : Suspects) {
    auto Best = max_element(Makers, [&](const Suspect *A, const Suspect *B) {
      return fitOf(Effect, *A) < fitOf(Effect, *B);
    });
    Effect.IsJoined = Best != Makers.end() && fitOf(Effect, **Best);
    if (!Effect.IsJoined)
      continue;
    (*Best)->Own.CallsBelow += Effect.Own.CallsBelow;
    (*Best)->Own.NsBelow += Effect.Own.NsBelow;
  }
  Causes.clear();
  for (const Suspect &One : Suspects)
    if (!One.IsJoined)
      Causes.push_back(One.Own);
}

std::vector<Cause> findCauses(const BaseAndNew<CallTree> &Trees,
                              const BaseAndNew<size_t> &RunCount,
                              const Comparison &Known, ArrayRef<Row> Rows) {
  std::vector<Cause> Causes = topmostChanges(Trees, RunCount, Known);
  joinConsequences(Causes, Rows);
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
