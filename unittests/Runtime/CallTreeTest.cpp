#include "recorders/tree/TreeRecorder.h"

#include <gtest/gtest.h>

#include <map>
#include <string>

namespace ppprofiler::rt {
namespace {

/// A recording in memory, with one thread.
class CallTreeTest : public testing::Test {
protected:
  void SetUp() override {
    P.Current = &State;
    P.Mode = &Tree;
    State.Generation = 1;
    State.Record = &Record;
    ASSERT_TRUE(State.File.openInMemory(P, 64 * Megabyte));
    Self = newThread();
  }
  void TearDown() override { Local.Self = nullptr; }

  TreeThread *newThread() {
    Local.Self = nullptr;
    return static_cast<TreeThread *>(startThread(P, nullptr));
  }

  /// A letter enters that function, and a dot leaves one.
  Site &site(const std::string &Steps) {
    Site *&Made = Sites[Steps];
    if (Made)
      return *Made;
    Made = static_cast<Site *>(
        P.Memory.allocate(sizeof(Site) + Steps.size() * sizeof(Function *)));
    for (char Step : Steps) {
      Function *Subject = Step == '.' ? nullptr : &Functions[Step];
      if (Subject)
        Subject->First = Bytes(&Step, 1).hash();
      Made->Steps[Made->StepCount++] = Subject;
      Made->OpenCount += Subject ? 1 : -1;
    }
    return *Made;
  }

  /// One call for each letter, each inside the last.
  Node &descend(const std::string &Path) {
    Node *At = &Self->Tree.Root;
    for (char Name : Path)
      At = addEdge(*Self, *At, site(std::string(1, Name)))->Callee;
    return *At;
  }

  Process P;
  TreeRecorder Tree;
  Recording State = {};
  format::ProcessRecord Record = {};
  TreeThread *Self = nullptr;
  std::map<char, Function> Functions;
  std::map<std::string, Site *> Sites;
};

TEST_F(CallTreeTest, EachPathHasOneNode) {
  EXPECT_EQ(&descend("mab"), &descend("mab"));
  EXPECT_NE(&descend("mab"), &descend("mb"));
  EXPECT_EQ(descend("mab").Parent, &descend("ma"));
}

TEST_F(CallTreeTest, RecursionSharesNodesThatHaveTheSameFunctionsOpen) {
  EXPECT_FALSE(descend("ma").IsRecursive);
  EXPECT_TRUE(descend("maa").IsRecursive);
  EXPECT_EQ(&descend("maa"), &descend("maaaaaaa"));
  EXPECT_EQ(&descend("mabca"), &descend("macba"));
  // Sharing these would charge b for time in which it is not running.
  EXPECT_NE(&descend("maba"), &descend("maa"));
  EXPECT_EQ(Record.Losses, 0U);
}

TEST_F(CallTreeTest, ASiteEndsInTheRowThatItLeavesOpen) {
  Node &Main = descend("m");
  EXPECT_EQ(addEdge(*Self, Main, site("ab.c."))->Callee, &descend("ma"));
  EXPECT_EQ(addEdge(*Self, Main, site("a.bc"))->Callee, &descend("mbc"));
  EXPECT_EQ(addEdge(*Self, Main, site("ab.."))->Callee, &Main);
}

TEST_F(CallTreeTest, PastTheCapEachFunctionKeepsOneNode) {
  Node &Before = descend("mab");
  P.Chosen.MaxSize = 1;
  Node &Past = descend("mabc");
  EXPECT_EQ(&descend("mab"), &Before);
  EXPECT_TRUE(Past.IsOverflow);
  EXPECT_EQ(&descend("mxyc"), &Past);
  EXPECT_EQ(Record.Losses, format::LossPaths);
}

TEST_F(CallTreeTest, AnotherThreadsNodeIsAdoptedByItsPath) {
  Node &Foreign = descend("mab");
  Self = newThread();
  EXPECT_EQ(findAdopted(*Self, Foreign), nullptr);
  Node &Own = adopt(*Self, Foreign);
  EXPECT_NE(&Own, &Foreign);
  EXPECT_EQ(&Own, &descend("mab"));
  EXPECT_TRUE(Self->Shared->NodesMigrate);
}

TEST_F(CallTreeTest, PositionsLeadBackToTheirNodesAcrossRegions) {
  std::vector<Node> Nodes(10000);
  for (Node &Each : Nodes)
    Each.Position = Self->Tree.Hot.addPosition(State, Each);
  for (Node &Each : Nodes)
    ASSERT_EQ(&ProbeTable::nodeAt(Each.Position | abi::KeepFrame), &Each);
}

TEST_F(CallTreeTest, ADisplacedTransitionIsNeverTheNextRows) {
  abi::Token First = descend("m").Position | abi::KeepFrame;
  abi::Token Next = descend("ma").Position;
  std::vector<abi::Site> Colliding(abi::PlacesOfTransition + 1,
                                   abi::Site{nullptr, 1, 1, 0, 77});
  for (unsigned I = 0; I < abi::PlacesOfTransition; ++I) {
    ProbeTable::freePlace(First, Colliding[I])->Probe = &Colliding[I];
    EXPECT_NE(ProbeTable::find(First, Colliding[I]), nullptr);
    EXPECT_EQ(ProbeTable::find(Next, Colliding[I]), nullptr);
  }
  EXPECT_EQ(ProbeTable::freePlace(First, Colliding.back()), nullptr);

  Self->Tree.Hot.forget(addressOf(Colliding.data()), addressOf(&Colliding[1]));
  EXPECT_EQ(ProbeTable::find(First, Colliding[0]), nullptr);
  EXPECT_NE(ProbeTable::find(First, Colliding[1]), nullptr);
}

} // namespace
} // namespace ppprofiler::rt
