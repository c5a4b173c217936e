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

static std::vector<Cause>
topmostChanges(const BaseAndNew<CallTree> &Trees,
               const BaseAndNew<size_t> &RunCount, const Comparison &Known,
               const std::vector<bool> &HasLostCallers) {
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
    if (!Calls[Index].size() || HasLostCallers[Node.Callee])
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

/// What a function's name says of the objects that it deals with.
struct Nature {
  explicit Nature(const NameParts &Name)
      : Class(Name.Scope), IsLibrary(Name.isStandardLibrary()),
        Destroys(Name.Role == NameParts::Kind::Destructor),
        Makes(Name.Role != NameParts::Kind::Plain && !Destroys),
        Copies(Name.Role == NameParts::Kind::Copy) {}

  std::string Class;
  bool IsLibrary;
  bool Destroys;
  bool Makes;
  bool Copies;
};

/// The causes that make objects, by what an effect may have in common with
/// them. Of several that fit alike, the first is the origin.
class Origins {
public:
  void add(Cause &Maker, const Nature &Callee) {
    for (Link How : {ClassAndCaller, Class, Caller})
      First.try_emplace(keyOf(How, Maker, Callee), &Maker);
    if (Callee.Copies)
      First.try_emplace(keyOf(CopyInCaller, Maker, Callee), &Maker);
  }

  Cause *find(const Cause &Effect, const Nature &Callee) const {
    SmallVector<Link, 3> Links;
    // More objects made are more destroyed, wherever that happens.
    if (Callee.Destroys)
      Links = {ClassAndCaller, Class, Caller};
    // An inlined destructor leaves only the calls that it makes for its
    // members.
    else if (Callee.IsLibrary && !Callee.Makes)
      Links = {CopyInCaller};
    for (Link How : Links)
      if (auto Found = First.find(keyOf(How, Effect, Callee));
          Found != First.end())
        return Found->second;
    return nullptr;
  }

private:
  enum Link { ClassAndCaller, Class, Caller, CopyInCaller };
  using Key = std::tuple<Link, bool, Label, StringRef>;

  static Key keyOf(Link How, const Cause &One, const Nature &Callee) {
    return {
        How, One.Edge.Calls.grew(), How == Class ? NoLabel : One.Edge.Caller,
        How == Class || How == ClassAndCaller ? StringRef(Callee.Class) : ""};
  }

  std::map<Key, Cause *> First;
};

} // namespace

static void joinConsequences(std::vector<Cause> &Causes, ArrayRef<Row> Rows) {
  std::vector<std::optional<Nature>> Natures(Rows.size());
  Origins Makers;
  for (Cause &One : Causes) {
    std::optional<Nature> &Callee = Natures[One.Edge.Callee];
    if (!Callee)
      Callee.emplace(NameParts(*Rows[One.Edge.Callee].Source));
    if (Callee->Makes)
      Makers.add(One, *Callee);
  }
  std::vector<const Cause *> Kept;
  for (const Cause &Effect : Causes) {
    if (Cause *Origin = Makers.find(Effect, *Natures[Effect.Edge.Callee])) {
      Origin->CallsBelow += Effect.CallsBelow;
      Origin->NsBelow += Effect.NsBelow;
    } else {
      Kept.push_back(&Effect);
    }
  }
  auto Remaining = make_pointee_range(Kept);
  Causes = std::vector<Cause>(Remaining.begin(), Remaining.end());
}

std::vector<Cause> findCauses(const BaseAndNew<CallTree> &Trees,
                              const BaseAndNew<size_t> &RunCount,
                              const Comparison &Known, const View &Shown) {
  assert(Known.Functions.size() == Shown.rows().size() &&
         "functions are indexed by row");
  // Past the cap on paths, a function's count is exact but its edges are not.
  Label Unknown = Shown.rowOf(UnknownFunction);
  std::vector<bool> HasLostCallers(Known.Functions.size());
  for (const EdgeChange &Edge : Known.Edges)
    if (Edge.Caller == Unknown && Unknown != NoLabel)
      HasLostCallers[Edge.Callee] = true;
  std::vector<Cause> Causes =
      topmostChanges(Trees, RunCount, Known, HasLostCallers);
  // Code of the light level has its counts and its times on different paths.
  if (any_of(Shown.profile().Processes,
             [](const Process &Subject) { return Subject.HasFlatCode; }))
    for (Cause &One : Causes)
      One.NsBelow = One.Edge.Total[Metric::Time];
  for (const FunctionChange &One : Known.Functions)
    if (HasLostCallers[One.Row] && One.calls().size())
      Causes.push_back({{Unknown, One.Row, One.calls(), One.Total},
                        One.calls(),
                        One.Self[Metric::Time]});
  joinConsequences(Causes, Shown.rows());
  // Of equal changes, one that inlining may explain comes last.
  auto Rank = [&](const Cause &One) {
    return std::tuple(
        One.CallsBelow.size(),
        Known.Functions[One.Edge.Callee].Note == InliningNote::None,
        One.CallsBelow.grew(), ~One.Edge.Caller, ~One.Edge.Callee);
  };
  std::sort(Causes.begin(), Causes.end(),
            [&](const Cause &A, const Cause &B) { return Rank(A) > Rank(B); });
  return Causes;
}

} // namespace ppprofiler
