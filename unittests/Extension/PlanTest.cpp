// What a function's plan counts, and with how few counters.

#include "PassFixture.h"

#include "abi/ProbeAbi.h"
#include "plan/LayoutWriter.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/TargetParser/Triple.h"

#include <gmock/gmock.h>

using ppprofiler::abi::makeSource;
using ppprofiler::abi::SourceKind;
using testing::ElementsAre;

namespace ppprofiler {
namespace {

const std::string Prelude = R"(
  target triple = "x86_64-unknown-linux-gnu"
  declare void @returns() nounwind willreturn
  declare ptr @malloc(i64)
  declare ptr @calloc(i64, i64)
  define internal void @inner() alwaysinline {
    call void @safe()
    ret void
  }
  define internal void @outer() alwaysinline {
    call void @inner()
    ret void
  }
)";

/// The plan of the function @f, once @inner and @outer are inlined into it.
struct Planned {
  explicit Planned(const std::string &Assembly, bool IsFlat = false)
      : M(Prelude + Assembly) {
    test::NamedLevel Level("optimized");
    M.run("ppprofiler-start,always-inline,function(ppprofiler-mark-loops)");
    F = M.module().getFunction("f");
    llvm::TargetLibraryInfoImpl Library(
        llvm::Triple(M.module().getTargetTriple()));
    ModuleFacts Facts;
    Facts.IsFlat = IsFlat;
    Plan =
        planCode(*F, ownFunction(*F), Facts, llvm::TargetLibraryInfo(Library),
                 llvm::TargetTransformInfo(M.module().getDataLayout()));
  }

  /// "+name" for each scope that the event enters, and "-name" for each that it
  /// leaves.
  std::string steps(EventIndex Which) const {
    std::string Text;
    for (abi::Step Each : Plan.Events[Which].Steps)
      Text += (Each & 1 ? "-" : "+") +
              Plan.Scopes[Each >> 1].Subject.symbol().str();
    return Text;
  }

  std::vector<std::string> stepsOfPoints() const {
    std::vector<std::string> All;
    All.reserve(Plan.Points.size());
    for (const EventPoint &Point : Plan.Points)
      All.push_back(steps(Point.Event));
    return All;
  }

  WrittenLayout write() { return LayoutWriter(M.module()).write(*F, Plan, 0); }

  test::TestModule M;
  llvm::Function *F;
  CodePlan Plan;
};

TEST(Plan, CallsShareACountUntilOneMayNotReturn) {
  Planned P(R"(
    define void @f() {
      call void @returns()
      call void @safe()
      call void @returns()
      call void @returns()
      ret void
    })");
  const std::vector<PlannedSite> &Sites = P.Plan.Sites;
  ASSERT_EQ(Sites.size(), 4U);
  EXPECT_EQ(Sites[0].Calls, makeSource(SourceKind::Entries));
  EXPECT_EQ(Sites[1].Calls, makeSource(SourceKind::Entries));
  EXPECT_EQ(Sites[2].Calls, makeSource(SourceKind::Counter, 0));
  EXPECT_EQ(Sites[3].Calls, makeSource(SourceKind::Counter, 0));
  EXPECT_EQ(P.Plan.Additions.size(), 1U);
  EXPECT_EQ(P.Plan.CounterCount, 1U);
}

TEST(Plan, OfTwoBranchesOnlyOneHasACounter) {
  Planned P(R"(
    define void @f(i1 %c) {
      br i1 %c, label %a, label %b
    a:
      call void @returns()
      ret void
    b:
      call void @returns()
      ret void
    })");
  ASSERT_EQ(P.Plan.Sites.size(), 2U);
  EXPECT_NE(P.Plan.Sites[0].Calls, P.Plan.Sites[1].Calls);
  EXPECT_EQ(P.Plan.Additions.size(), 1U);
}

TEST(Plan, TheCounterKeepsOffTheBranchThatAProfileCallsHot) {
  for (bool IsFirstHot : {false, true}) {
    Planned P(R"(
      define void @f(i1 %c, ptr %p) {
        br i1 %c, label %a, label %b, !prof !0
      a:
        store volatile i8 1, ptr %p
        ret void
      b:
        store volatile i8 2, ptr %p
        ret void
      }
      !0 = !{!"branch_weights", )" +
              std::string(IsFirstHot ? "i32 99, i32 1}" : "i32 1, i32 99}"));
    ASSERT_EQ(P.Plan.Additions.size(), 1U);
    EXPECT_EQ(P.Plan.Additions[0].Before->getParent()->getName(),
              IsFirstHot ? "b" : "a");
  }
}

TEST(Plan, OnlyBytesThatVaryHaveACounter) {
  Planned P(R"(
    define void @f(i64 %n) {
      call ptr @calloc(i64 3, i64 8)
      call ptr @calloc(i64 %n, i64 8)
      ret void
    })");
  ASSERT_EQ(P.Plan.Sites.size(), 2U);
  EXPECT_EQ(P.Plan.Sites[0].BytesEach, 24U);
  EXPECT_EQ(P.Plan.Sites[0].Bytes, abi::NoSource);
  EXPECT_EQ(P.Plan.Sites[1].BytesEach, 0U);
  EXPECT_EQ(abi::kindOfSource(P.Plan.Sites[1].Bytes), SourceKind::Counter);
  EXPECT_NE(P.Plan.Sites[1].Bytes, P.Plan.Sites[1].Calls);
}

TEST(Plan, HooksWithNoCallBetweenThemAreOneEvent) {
  Planned P(R"(
    define void @f() {
      call void @outer()
      call void @inner()
      ret void
    })");
  EXPECT_EQ(P.steps(0), "+f+outer+inner");
  EXPECT_THAT(P.stepsOfPoints(), ElementsAre("-inner-outer+inner", "-inner-f"));
}

TEST(Plan, AFunctionHasAScopeForEachStackThatItIsInlinedInto) {
  Planned P(R"(
    define void @f() {
      call void @inner()
      call void @outer()
      call void @inner()
      ret void
    })");
  ASSERT_EQ(P.Plan.Sites.size(), 3U);
  EXPECT_EQ(P.Plan.Scopes.size(), 4U);
  EXPECT_EQ(P.Plan.Sites[0].Scope, P.Plan.Sites[2].Scope);
  const PlannedScope &Nested = P.Plan.Scopes[P.Plan.Sites[1].Scope];
  EXPECT_EQ(Nested.Subject.symbol(), "inner");
  EXPECT_EQ(P.Plan.Scopes[Nested.Parent].Subject.symbol(), "outer");
}

TEST(Plan, EqualExitsAreOneEvent) {
  Planned P(R"(
    define void @f(i1 %c) {
      call void @work()
      br i1 %c, label %a, label %b
    a:
      ret void
    b:
      ret void
    })");
  ASSERT_THAT(P.stepsOfPoints(), ElementsAre("-f", "-f"));
  EXPECT_EQ(P.Plan.Points[0].Event, P.Plan.Points[1].Event);
  EXPECT_EQ(P.Plan.Sites[0].Unwinding, P.Plan.Points[0].Event);
}

TEST(Plan, AShortLeafEndsAtItsEntry) {
  Planned P(R"(
    define i32 @f(i1 %c) {
      br i1 %c, label %a, label %b
    a:
      ret i32 1
    b:
      ret i32 2
    })");
  EXPECT_TRUE(P.Plan.isMomentary());
  EXPECT_EQ(P.steps(0), "+f-f");
  EXPECT_TRUE(P.Plan.Points.empty());
  EXPECT_TRUE(P.Plan.Slots.empty());
}

TEST(Plan, NoTwoCallsShareASlot) {
  Planned P(R"(
    define void @f(ptr %target) {
      call void %target()
      call void @work()
      call void %target()
      ret void
    })");
  std::vector<unsigned> Users(P.Plan.Slots.size());
  for (const PlannedSite &Site : P.Plan.Sites) {
    EXPECT_EQ(Site.SlotCount,
              Site.Call->isIndirectCall() ? abi::SlotsOfIndirectCall : 1);
    for (unsigned I = 0; I < Site.SlotCount; ++I)
      ++Users.at(Site.Slot + I);
  }
  for (const PlannedEvent &Event : llvm::drop_begin(P.Plan.Events))
    ++Users.at(Event.Slot);
  EXPECT_THAT(Users, testing::Each(1U));
}

std::string loopAround(const std::string &Body) {
  return R"(
    define void @f(i64 %n, ptr %p) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [ 0, %entry ], [ %next, %loop ]
      )" +
         Body + R"(
      %next = add i64 %i, 1
      %again = icmp ne i64 %next, %n
      br i1 %again, label %loop, label %done
    done:
      ret void
    })";
}

TEST(Plan, ALoopThatCallsNothingIsCountedAfterItsEnd) {
  Planned P(loopAround("store i64 %i, ptr %p"));
  ASSERT_EQ(P.Plan.Loops.size(), 1U);
  ASSERT_EQ(P.Plan.Additions.size(), 1U);
  EXPECT_EQ(P.Plan.Additions[0].Before->getParent()->getName(), "done");
}

TEST(Plan, ALoopThatMayNeverEndSharesTheCountOfItsCall) {
  Planned P(loopAround("call void @safe()"));
  ASSERT_EQ(P.Plan.Loops.size(), 1U);
  EXPECT_EQ(P.Plan.Loops[0].Mark->getParent()->getName(), "loop");
  EXPECT_EQ(P.Plan.Loops[0].Iterations, P.Plan.Sites[0].Calls);
  EXPECT_LE(P.Plan.CounterCount, 2U);
}

TEST(Plan, EachInstructionOfALoopAddsToTheWorkOfAnIteration) {
  auto WorkOfIteration = [](const std::string &Body) {
    Planned P(loopAround(Body));
    unsigned Size = 0;
    for (const PlannedPiece &Piece : P.Plan.Pieces)
      if (Piece.Count == P.Plan.Loops.at(0).Iterations)
        Size += Piece.Size;
    return Size;
  };
  const std::string Store = "store volatile i64 %i, ptr %p\n";
  EXPECT_EQ(WorkOfIteration(Store + Store + Store) - WorkOfIteration(Store),
            2 * abi::SizeScale);
}

TEST(Plan, FlatCodeCountsAnInlinedEntryOnABranch) {
  Planned P(R"(
    define void @f(i1 %c) {
      br i1 %c, label %a, label %b
    a:
      call void @inner()
      br label %b
    b:
      ret void
    })",
            /*IsFlat=*/true);
  ASSERT_EQ(P.steps(P.Plan.Points.at(0).Event), "+inner");
  EXPECT_EQ(abi::kindOfSource(P.Plan.Points[0].Count), SourceKind::Counter);
  EXPECT_EQ(P.Plan.Sites[0].Calls, P.Plan.Points[0].Count);
  EXPECT_EQ(P.Plan.Sites[0].Unwinding, NoIndex);
}

TEST(Plan, TheKeyChangesWithTheLayoutAndWithNothingElse) {
  auto KeyOf = [](const std::string &Call) {
    return Planned("define void @f() { " + Call + " ret void }").write().Key;
  };
  uint32_t Key = KeyOf("call ptr @malloc(i64 8)");
  EXPECT_EQ(llvm::popcount(Key), static_cast<int>(abi::KeyBits));
  EXPECT_EQ(Key, KeyOf("%named = call ptr @malloc(i64 8)"));
  EXPECT_NE(Key, KeyOf("call ptr @malloc(i64 9)"));
  EXPECT_NE(Key, KeyOf("call void @work()"));
}

} // namespace
} // namespace ppprofiler
