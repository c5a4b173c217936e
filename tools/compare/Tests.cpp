#include "compare/Tests.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"
#include <cmath>

using namespace llvm;

namespace ppprofiler {
namespace {

/// What was recorded under one name.
struct Gathered {
  RunTrees Trees;
  /// By run.
  std::vector<uint64_t> Items;
  bool IsOfFramework = false;
};

/// A function's calls and its self work.
using Behaviours = DenseMap<Label, std::pair<uint64_t, uint64_t>>;

class Divider {
public:
  Divider(const Runs &Compared, const View &Shown);
  Division take();

private:
  void findNames();
  std::string nameOf(const Process &Subject, const std::string &Test) const;
  Gathered &gathered(const std::string &Name);
  void addThread(const Thread &Running);
  TestRuns makeTest(const std::string &Name, const Gathered &Own);
  void dropMovedFunctions(RunTrees &Trees);

  const Runs &Compared;
  /// The names that several of CTest's tests have inside them.
  StringSet<> Ambiguous;
  /// The tests that started a thread which outlived them, in any run.
  StringSet<> WithLastingHelpers;
  std::map<std::string, Gathered> ByName;
  /// Outside all tests, in a process with a framework and in one without.
  RunTrees Harness;
  RunTrees Rest;
  /// The functions that did exactly the same in every whole run.
  DenseSet<Label> Steady;
  Division Result;
};

} // namespace

static Behaviours behavioursOf(ArrayRef<const CallTree *> Trees) {
  Behaviours Found;
  for (const CallTree *Tree : Trees)
    for (NodeId Node = 1; Node < Tree->size(); ++Node)
      if (uint64_t Work = Tree->self(Metric::Work, Node);
          Work || Tree->calls(Node)) {
        auto &Own = Found[Tree->Nodes[Node].Callee];
        Own.first += Tree->calls(Node);
        Own.second += Work;
      }
  return Found;
}

/// The functions that did exactly the same in every run that has trees.
static DenseSet<Label> steadyFunctions(const RunTrees &Trees) {
  std::optional<Behaviours> First;
  DenseSet<Label> Steady;
  for (ArrayRef<const CallTree *> Run : Trees) {
    if (Run.empty())
      continue;
    Behaviours Own = behavioursOf(Run);
    if (!First) {
      First = Own;
      for (Label Function : make_first_range(Own))
        Steady.insert(Function);
    }
    for (const auto &[Function, Did] : *First)
      if (Own.lookup(Function) != Did)
        Steady.erase(Function);
  }
  return Steady;
}

/// Multiplies the figures of each node by its factor.
static void scale(CallTree &Tree, ArrayRef<double> Factors) {
  assert(Factors.size() == Tree.size() && "one factor for each node");
  auto Scale = [&](NodeId Node, auto &...Figures) {
    ((Figures = wholePartOf(std::round(double(Figures) * Factors[Node]))), ...);
  };
  auto ScaleMargin = [&](NodeId Node, Margin &Chance) {
    // A variance goes with the square.
    Scale(Node, Chance.Variance, Chance.Variance, Chance.PeriodNs);
  };
  for (NodeId Node = 1; Node < Tree.size(); ++Node) {
    for (Metric Which : Tree.metrics())
      Scale(Node, Tree.edit(Which, Node));
    ScaleMargin(Node, Tree.Nodes[Node].Chance);
  }
  for (CrossCall &Call : Tree.CrossCalls)
    Scale(Call.Callee, Call.Calls);
  for (auto &[Node, Place, Own, Through] : Tree.Sites)
    Scale(Node, Own.Count, Own.Bytes, Own.Work, Own.Ns);
  for (auto &[Node, Place, Own, Through] : Tree.Spots) {
    Scale(Node, Own.Ns, Own.WaitNs, Own.SystemNs, Own.Faults, Own.Allocations,
          Own.AllocatedBytes, Own.PeakBytes, Own.LeakedBytes, Own.ShortLived);
    ScaleMargin(Node, Own.Chance);
  }
}

static bool hasTests(const Process &Subject) {
  const ProcessFacts &Facts = Subject.Facts;
  return Facts.HasFramework || !Facts.Test.empty() || !Facts.Items.empty();
}

bool bothHaveTests(const Runs &Compared) {
  BaseAndNew<bool> Has;
  for (auto [Subject, Run] :
       zip_equal(Compared.Both.Processes, Compared.RunOfProcess))
    Has[Compared.isNew(Run)] |= hasTests(Subject);
  return Has.Base && Has.New;
}

Divider::Divider(const Runs &Compared, const View &Shown)
    : Compared(Compared), Harness(Compared.size()), Rest(Compared.size()),
      Steady(steadyFunctions(treesOfRuns(Compared, Shown.threads()))) {
  findNames();
  for (size_t Index : Shown.threads())
    addThread(Compared.Both.Threads[Index]);
  for (auto [Subject, Run] :
       zip_equal(Compared.Both.Processes, Compared.RunOfProcess))
    for (const auto &[Test, Items] : Subject.Facts.Items)
      if (auto Own = ByName.find(nameOf(Subject, Test)); Own != ByName.end())
        Own->second.Items[Run] += Items;
}

void Divider::findNames() {
  BaseAndNew<StringMap<StringRef>> Around;
  for (const Thread &Running : Compared.Both.Threads) {
    StringRef Outer = Compared.Both.Processes[Running.Owner].Facts.Test;
    auto &Known = Around[Compared.isNew(Compared.runOf(Running))];
    for (const TestPart &Part : Running.Parts) {
      if (Known.try_emplace(Part.Test, Outer).first->second != Outer)
        Ambiguous.insert(Part.Test);
      if (Part.Role == TestPart::Kind::LastingHelper)
        WithLastingHelpers.insert(Part.Test);
    }
  }
}

std::string Divider::nameOf(const Process &Subject,
                            const std::string &Test) const {
  const std::string &Outer = Subject.Facts.Test;
  return Ambiguous.contains(Test) && !Outer.empty() ? Test + " [" + Outer + "]"
                                                    : Test;
}

Gathered &Divider::gathered(const std::string &Name) {
  Gathered &Own = ByName[Name];
  Own.Trees.resize(Compared.size());
  Own.Items.resize(Compared.size());
  return Own;
}

void Divider::addThread(const Thread &Running) {
  const Process &Subject = Compared.Both.Processes[Running.Owner];
  size_t Run = Compared.runOf(Running);
  if (Running.Parts.empty())
    Rest[Run].push_back(&Running.Tree);
  for (const TestPart &Part : Running.Parts) {
    // The first test to use a pool of threads starts it for all the others.
    bool IsShared = Part.Role != TestPart::Kind::Body &&
                    WithLastingHelpers.contains(Part.Test);
    if (!Part.Test.empty() && !IsShared) {
      Gathered &Own = gathered(nameOf(Subject, Part.Test));
      Own.Trees[Run].push_back(&Part.Tree);
      Own.IsOfFramework |= Subject.Facts.HasFramework;
    } else if (Subject.Facts.HasFramework) {
      Harness[Run].push_back(&Part.Tree);
    } else if (!Subject.Facts.Test.empty()) {
      gathered(Subject.Facts.Test).Trees[Run].push_back(&Part.Tree);
    } else {
      Rest[Run].push_back(&Part.Tree);
    }
  }
}

/// What a program does once, such as filling a table at its first use, falls to
/// whichever test comes first. That is no change in any of them.
void Divider::dropMovedFunctions(RunTrees &Trees) {
  BaseAndNew<DenseSet<Label>> Called;
  for (auto [Run, Own] : enumerate(Trees))
    for (const auto &[Function, Did] : behavioursOf(Own))
      if (Did.first && Steady.contains(Function))
        Called[Compared.isNew(Run)].insert(Function);
  if (Called.Base == Called.New)
    return;
  for (auto [Run, Own] : enumerate(Trees)) {
    bool IsNew = Compared.isNew(Run);
    for (const CallTree *&Tree : Own) {
      std::vector<double> Kept{1};
      for (const CallNode &Node : drop_begin(Tree->Nodes))
        Kept.push_back(Called[IsNew].contains(Node.Callee) &&
                               !Called[!IsNew].contains(Node.Callee)
                           ? 0
                           : Kept[Node.Parent]);
      scale(Result.Made.emplace_back(*Tree), Kept);
      Tree = &Result.Made.back();
    }
  }
}

TestRuns Divider::makeTest(const std::string &Name, const Gathered &Own) {
  TestRuns Test;
  Test.Name = Name;
  Test.Trees = Own.Trees;
  uint64_t MostItems = *max_element(Own.Items);
  Test.Items = MostItems;
  BaseAndNew<size_t> SomeRun;
  for (auto [Run, Trees] : enumerate(Test.Trees)) {
    // A benchmark that was skipped has no iteration to judge.
    if (MostItems && !Own.Items[Run])
      Trees.clear();
    if (Trees.empty())
      continue;
    Test.Ran[Compared.isNew(Run)] = true;
    SomeRun[Compared.isNew(Run)] = Run;
    Test.Items = std::min(Test.Items, Own.Items[Run]);
  }
  if (Test.isInBoth())
    dropMovedFunctions(Test.Trees);

  Test.IsScaled = Test.Items != MostItems;
  if (Test.IsScaled) {
    // What is the same for any number of items is no cost of an item.
    DenseSet<Label> Fixed = steadyFunctions(Test.Trees);
    for (auto [Trees, Items] : zip_equal(Test.Trees, Own.Items))
      for (const CallTree *&Tree : Trees) {
        std::vector<double> Factors;
        Factors.reserve(Tree->size());
        for (const CallNode &Node : Tree->Nodes)
          Factors.push_back(Fixed.contains(Node.Callee)
                                ? 1
                                : double(Test.Items) / double(Items));
        scale(Result.Made.emplace_back(*Tree), Factors);
        Tree = &Result.Made.back();
      }
    if (Test.isInBoth() && !Own.IsOfFramework)
      Result.RegionItems.push_back(
          {{Own.Items[SomeRun.Base], Own.Items[SomeRun.New]}});
  }
  // A repeat that lacks the test would lower its mean.
  for (auto [Run, Trees] : enumerate(Test.Trees))
    if (bool IsNew = Compared.isNew(Run); Trees.empty() && Test.Ran[IsNew])
      Trees = Test.Trees[SomeRun[IsNew]];
  return Test;
}

Division Divider::take() {
  RunTrees Common = Rest;
  auto Add = [&](const RunTrees &Trees) {
    for (auto [All, Own] : zip_equal(Common, Trees))
      append_range(All, Own);
  };
  bool IsEverything = true;
  for (const auto &[Name, Own] : ByName) {
    const TestRuns &Test = Result.Tests.emplace_back(makeTest(Name, Own));
    if (Test.isInBoth())
      Add(Test.Trees);
    IsEverything &= Test.isInBoth() && Test.Trees == Own.Trees;
    Result.LeavesOutHarness |=
        Own.IsOfFramework && (!Test.isInBoth() || Test.Items);
  }
  if (!Result.LeavesOutHarness) {
    dropMovedFunctions(Harness);
    Add(Harness);
  }
  if (!IsEverything || Result.LeavesOutHarness)
    Result.Common = std::move(Common);
  return std::move(Result);
}

Division divideByTest(const Runs &Compared, const View &Shown) {
  return bothHaveTests(Compared) ? Divider(Compared, Shown).take() : Division();
}

} // namespace ppprofiler
