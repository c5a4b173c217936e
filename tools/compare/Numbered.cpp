#include "compare/Numbered.h"

#include "compare/Change.h"
#include "support/Ranking.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

std::optional<std::string> unnumberedName(const Function &Subject) {
  // What stands before the number. The first of its kind may have none.
  static constexpr StringRef Stems[] = {"$_",
                                        "'lambda",
                                        "'unnamed",
                                        "__cxx_global_var_init",
                                        "__cxx_global_array_dtor",
                                        "omp_outlined_debug__",
                                        "omp_outlined",
                                        "omp_task_entry.",
                                        "C_A_T_C_H_T_E_S_T_",
                                        "DOCTEST_ANON_FUNC_",
                                        "DOCTEST_ANON_CLASS_",
                                        "DOCTEST_ANON_TMP_"};
  if (Subject.IsRegion)
    return std::nullopt;
  std::optional<std::string> Name;
  for (StringRef Stem : Stems) {
    for (size_t At = 0;
         (At = StringRef(Name ? *Name : Subject.Name).find(Stem, At)) !=
         StringRef::npos;) {
      if (!Name)
        Name = Subject.Name;
      At += Stem.size();
      Name->erase(At, Name->find_first_not_of(".0123456789", At) - At);
    }
  }
  return Name;
}

namespace {

/// Means for one run.
struct Member {
  Label Index = NoLabel;
  uint64_t Calls = 0;
  uint64_t SelfWork = 0;
  uint64_t TotalWork = 0;
};

/// The functions whose names differ only in their numbers, and that are not yet
/// matched, in the order of the source.
using Family = BaseAndNew<std::vector<Member>>;
using Signature = std::array<uint64_t, 3>;

} // namespace

static std::vector<Member> membersOf(const Profile &Side, size_t RunCount) {
  std::vector<Member> All(Side.Functions.size());
  for (const Thread &Running : Side.Threads) {
    const CallTree &Tree = Running.Tree;
    std::vector<uint64_t> Totals = Tree.totals(Metric::Work);
    for (NodeId Node = 1; Node < Tree.size(); ++Node) {
      Member &Own = All[Tree.Nodes[Node].Callee];
      Own.Index = Tree.Nodes[Node].Callee;
      Own.Calls += Tree.calls(Node);
      Own.SelfWork += Tree.self(Metric::Work, Node);
      Own.TotalWork += Totals[Node];
    }
  }
  erase_if(All, [](const Member &Own) { return Own.Index == NoLabel; });
  for (Member &Own : All)
    for (uint64_t *Sum : {&Own.Calls, &Own.SelfWork, &Own.TotalWork})
      *Sum = meanOf(*Sum, RunCount);
  return All;
}

/// Pairs members of equal signatures in their order, and takes them out. Unless
/// they are Interchangeable, both sides must have as many.
static void match(Family &Left, bool Interchangeable,
                  function_ref<Signature(const Member &)> SignatureOf,
                  function_ref<void(Label, Label)> Pair) {
  std::map<Signature, BaseAndNew<std::vector<Member *>>> Groups;
  for (bool IsNew : {false, true})
    for (Member &Own : Left[IsNew])
      Groups[SignatureOf(Own)][IsNew].push_back(&Own);
  for (const auto &[Key, Alike] : Groups)
    if (Interchangeable || Alike.Base.size() == Alike.New.size())
      for (auto [Old, New] : zip(Alike.Base, Alike.New))
        Pair(std::exchange(Old->Index, NoLabel),
             std::exchange(New->Index, NoLabel));
  for (bool IsNew : {false, true})
    erase_if(Left[IsNew],
             [](const Member &Own) { return Own.Index == NoLabel; });
}

void renumber(BaseAndNew<Profile> &Sides, const BaseAndNew<size_t> &RunCount) {
  std::map<std::pair<std::string, std::string>, Family> Families;
  for (bool IsNew : {false, true})
    for (const Member &Own : membersOf(Sides[IsNew], RunCount[IsNew])) {
      const Function &Source = Sides[IsNew].Functions[Own.Index];
      if (std::optional<std::string> Name = unnumberedName(Source))
        Families[{baseName(Source.File).str(), *Name}][IsNew].push_back(Own);
    }

  auto Pair = [&](Label Old, Label New) {
    Function &Then = Sides.Base.Functions[Old];
    const Function &Now = Sides.New.Functions[New];
    Then.Name = Now.Name;
    Then.Symbol = Now.Symbol;
    Then.Unit = Now.Unit;
  };
  for (Family &Left : make_second_range(Families)) {
    for (bool IsNew : {false, true})
      rankBy<std::less<>>(Left[IsNew], [&](const Member &Own) {
        const Function &Source = Sides[IsNew].Functions[Own.Index];
        return std::tuple(Source.Line, Source.Name.size(), Source.Name);
      });
    match(
        Left, true,
        [](const Member &Own) {
          return Signature{Own.Calls, Own.SelfWork, Own.TotalWork};
        },
        Pair);
    match(
        Left, false,
        [](const Member &Own) { return Signature{Own.Calls, Own.SelfWork}; },
        Pair);
    match(Left, false, [](const Member &) { return Signature{}; }, Pair);
    match(
        Left, false, [](const Member &Own) { return Signature{Own.Calls}; },
        Pair);
    for (const Member &Own : Left.Base)
      Sides.Base.Functions[Own.Index].Unit ^= ~uint64_t{0};
  }
}

} // namespace ppprofiler
