#include "compare/Successors.h"

#include "analysis/Names.h"
#include "compare/Change.h"
#include "compare/Numbered.h"
#include "support/Text.h"
#include <map>
#include <numeric>
#include <set>

using namespace llvm;

namespace ppprofiler {
namespace {

/// What a function that only one side has did there.
struct Behaviour {
  uint64_t Calls = 0;
  uint64_t Work = 0;
  /// Those that are themselves unmatched are all NoLabel.
  std::set<Label> Callers;
  std::set<Label> Callees;
};

class Matcher {
public:
  explicit Matcher(const Runs &Compared);

  /// Pairs the unmatched functions of equal keys, in the order of the source,
  /// where both sides have as many. An empty key matches nothing.
  void matchBy(function_ref<std::string(Label)> KeyOf);
  DenseMap<Label, Behaviour> behaviours() const;

  std::vector<Label> Successors;

private:
  bool isUnmatched(Label Index) const {
    return Unmatched[Index].Base != Unmatched[Index].New;
  }

  const Runs &Compared;
  std::vector<BaseAndNew<bool>> Unmatched;
  std::vector<Label> ByPlace;
};

} // namespace

Matcher::Matcher(const Runs &Compared)
    : Successors(Compared.Both.Functions.size()), Compared(Compared),
      Unmatched(Successors.size()) {
  for (const Thread &Running : Compared.Both.Threads)
    for (const CallNode &Node : drop_begin(Running.Tree.Nodes))
      Unmatched[Node.Callee][Compared.isNew(Compared.runOf(Running))] = true;
  std::iota(Successors.begin(), Successors.end(), 0);
  ByPlace = Successors;
  const std::vector<Function> &Functions = Compared.Both.Functions;
  sort(ByPlace, [&](Label A, Label B) {
    return std::tie(Functions[A].File, Functions[A].Line, A) <
           std::tie(Functions[B].File, Functions[B].Line, B);
  });
}

void Matcher::matchBy(function_ref<std::string(Label)> KeyOf) {
  std::map<std::string, BaseAndNew<std::vector<Label>>> Groups;
  for (Label Index : ByPlace)
    if (isUnmatched(Index))
      Groups[KeyOf(Index)][Unmatched[Index].New].push_back(Index);
  Groups.erase("");
  for (const auto &[Key, Alike] : Groups) {
    if (Alike.Base.size() != Alike.New.size())
      continue;
    for (auto [Old, New] : zip(Alike.Base, Alike.New)) {
      assert(Successors[Old] == Old && Successors[New] == New &&
             "a function is matched once");
      Successors[Old] = New;
      Unmatched[Old] = Unmatched[New] = {};
    }
  }
}

DenseMap<Label, Behaviour> Matcher::behaviours() const {
  auto Known = [&](Label Index) {
    return Index == NoLabel || isUnmatched(Index) ? NoLabel : Successors[Index];
  };
  DenseMap<Label, Behaviour> Found;
  for (const Thread &Running : Compared.Both.Threads) {
    const CallTree &Tree = Running.Tree;
    for (NodeId Node = 1; Node < Tree.size(); ++Node) {
      Label Callee = Tree.Nodes[Node].Callee;
      Label Caller = Tree.Nodes[Tree.Nodes[Node].Parent].Callee;
      if (Caller != NoLabel && isUnmatched(Caller))
        Found[Caller].Callees.insert(Known(Callee));
      if (!isUnmatched(Callee))
        continue;
      Behaviour &Own = Found[Callee];
      Own.Calls += Tree.calls(Node);
      Own.Work += Tree.self(Metric::Work, Node);
      Own.Callers.insert(Known(Caller));
    }
  }
  for (auto &[Index, Own] : Found)
    for (uint64_t *Sum : {&Own.Calls, &Own.Work})
      *Sum = meanOf(*Sum, Compared.Count[Unmatched[Index].New]);
  return Found;
}

static std::string listOf(const std::set<Label> &Labels) {
  std::string Text;
  for (Label Index : Labels)
    Text += std::to_string(Index) + ",";
  return Text;
}

/// A renamed function is called as often as before by the same callers. So is
/// one that replaces another, which is why it takes more evidence.
static void matchRenamed(Matcher &Pairs, ArrayRef<Function> Functions) {
  DenseMap<Label, Behaviour> Did = Pairs.behaviours();
  DenseMap<Label, std::string> Use;
  for (const auto &[Index, Own] : Did)
    if (NameParts Parts(Functions[Index]);
        Own.Calls && !Parts.isStandardLibrary())
      Use[Index] = std::to_string(static_cast<int>(Parts.Role)) + " " +
                   std::to_string(Own.Calls) + " " + listOf(Own.Callers) + " ";
  auto MatchWith = [&](auto EvidenceOf) {
    Pairs.matchBy([&](Label Index) {
      std::string Evidence = Use.contains(Index) ? EvidenceOf(Index) : "";
      return Evidence.empty() ? Evidence : Use[Index] + Evidence;
    });
  };
  MatchWith([&](Label Index) {
    return Functions[Index].Line ? locationOf(Functions[Index]) : "";
  });
  MatchWith([&](Label Index) {
    const Behaviour &Own = Did[Index];
    return Own.Work ? std::to_string(Own.Work) + " " + listOf(Own.Callees) : "";
  });
}

std::vector<Label> findSuccessors(const Runs &Compared) {
  const std::vector<Function> &Functions = Compared.Both.Functions;
  Matcher Pairs(Compared);
  auto MatchByName = [&](function_ref<std::string(Label)> KeyOf) {
    Pairs.matchBy([&](Label Index) {
      return unnumberedName(Functions[Index]) ? "" : KeyOf(Index);
    });
  };
  MatchByName([&](Label Index) {
    return baseName(Functions[Index].File).str() + "/" +
           Functions[Index].Symbol;
  });
  MatchByName([&](Label Index) { return Functions[Index].Symbol; });
  MatchByName([&](Label Index) {
    // Where a copy replaces a move, another overload is called: that is the
    // news.
    NameParts Parts(Functions[Index]);
    return Parts.copiesOrMoves() || Parts.isStandardLibrary()
               ? ""
               : Parts.Qualified + Parts.Suffix;
  });
  matchRenamed(Pairs, Functions);
  return std::move(Pairs.Successors);
}

} // namespace ppprofiler
