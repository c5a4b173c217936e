// The default pipelines, at each level, on code whose exceptions and jumps
// restrict where a probe may stand.

#include "PassFixture.h"

#include "llvm/Config/llvm-config.h"

#include <gmock/gmock.h>

using ppprofiler::test::NamedLevel;
using ppprofiler::test::TestModule;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

namespace {

const std::string Linux = "target triple = \"" LLVM_HOST_TRIPLE "\"\n";
const std::string MinGw = "target triple = \"x86_64-w64-windows-gnu\"\n";
const std::string Msvc = "target triple = \"x86_64-pc-windows-msvc\"\n";

/// It loops, so its inlined copies have a row at every level.
const std::string Helper = R"(
  declare i1 @more()
  define internal void @helper() alwaysinline {
  entry:
    br label %loop
  loop:
    %again = call i1 @more()
    br i1 %again, label %loop, label %done
  done:
    ret void
  })";

const std::string Funclets = R"(
  @type = external constant ptr
  define void @f() personality ptr @__CxxFrameHandler3 {
  entry:
    invoke void @work() to label %more unwind label %dispatch
  more:
    invoke void @work() to label %done unwind label %cleanup
  dispatch:
    %switch = catchswitch within none [label %handler] unwind to caller
  handler:
    %catch = catchpad within %switch [ptr @type, i32 0, ptr null]
    call void @helper() [ "funclet"(token %catch) ]
    catchret from %catch to label %done
  cleanup:
    %pad = cleanuppad within none []
    call void @helper() [ "funclet"(token %pad) ]
    cleanupret from %pad unwind to caller
  done:
    ret void
  })" + Helper;

class Unwinding
    : public testing::TestWithParam<std::tuple<std::string, std::string>> {
protected:
  static bool isLight() { return std::get<0>(GetParam()) == "light"; }

  static void compile(TestModule &M) {
    NamedLevel Level(std::get<0>(GetParam()));
    M.run("default<" + std::get<1>(GetParam()) + ">");
    ASSERT_EQ(M.invalidity(), "") << M.text();
  }

  /// The module's function @f must end up with balanced probes.
  static void probe(TestModule &M, bool WithUnwinding = true) {
    ASSERT_NE(M.probeImbalance("f", WithUnwinding), "");
    compile(M);
    EXPECT_EQ(M.probeImbalance("f", WithUnwinding), "") << M.text();
  }
};

TEST_P(Unwinding, EachReturnEndsTheFunction) {
  TestModule M(Linux + R"(
    define i32 @f(i32 %x) {
    entry:
      switch i32 %x, label %never [ i32 0, label %zero  i32 1, label %one ]
    zero:
      ret i32 10
    one:
      call void @safe()
      ret i32 11
    never:
      call void @safe() noreturn
      unreachable
    })");
  probe(M);
  EXPECT_THAT(M.text(), Not(HasSubstr("landingpad")));
}

TEST_P(Unwinding, FixedAllocasStayInTheEntryBlock) {
  TestModule M(Linux + R"(
    declare void @use(ptr, ptr)
    define void @f() {
    entry:
      %a = alloca i32
      call void @safe()
      %b = alloca [8 x i64]
      call void @use(ptr %a, ptr %b)
      ret void
    })");
  probe(M);
  EXPECT_THAT(M.steps("f", "entry"), testing::StartsWith("alloca alloca "));
}

TEST_P(Unwinding, APlainCallGetsACleanupPadUnlessCodeIsFlat) {
  TestModule M(Linux + R"(
    define void @f() {
      call void @work()
      call void @safe()
      ret void
    })");
  probe(M);
  EXPECT_EQ(M.text().find("invoke void @work()") == std::string::npos,
            isLight());
}

TEST_P(Unwinding, ASharedLandingPadEndsTheInlinedFunctionThatThrew) {
  TestModule M(Linux + Helper + R"(
    define i32 @f() personality ptr @__gxx_personality_v0 {
    entry:
      invoke void @work() to label %again unwind label %pad
    again:
      invoke void @helper() to label %done unwind label %pad
    done:
      ret i32 0
    pad:
      %tries = phi i32 [ 1, %entry ], [ 2, %again ]
      %caught = landingpad { ptr, i32 } catch ptr null
      call void @safe()
      ret i32 %tries
    })");
  probe(M);
  EXPECT_THAT(M.text(), HasSubstr(R"(c"helper\00")"));
}

TEST_P(Unwinding, ACleanupEndsTheFunctionBeforeItResumes) {
  TestModule M(Linux + Helper + R"(
    define void @f() personality ptr @__gxx_personality_v0 {
    entry:
      invoke void @helper() to label %done unwind label %pad
    done:
      ret void
    pad:
      %exception = landingpad { ptr, i32 } cleanup
      call void @helper()
      resume { ptr, i32 } %exception
    })");
  probe(M);
}

TEST_P(Unwinding, AnExceptionThatNoCatchMatchesEndsTheFunction) {
  TestModule M(Linux + R"(
    @type = external constant ptr
    define void @f() personality ptr @__gxx_personality_v0 {
    entry:
      invoke void @work() to label %done unwind label %pad
    done:
      ret void
    pad:
      %caught = landingpad { ptr, i32 } catch ptr @type
      call void @safe()
      ret void
    })");
  probe(M);
  EXPECT_THAT(M.text(), HasSubstr("catch ptr @type"));
}

TEST_P(Unwinding, AMustTailCallComesAfterTheExit) {
  TestModule M(Linux + Helper + R"(
    define void @f() {
      call void @helper()
      musttail call void @work()
      ret void
    })");
  probe(M);
  EXPECT_THAT(M.text(), ContainsRegex("musttail call void @work.*\n *ret"));
}

// A function with funclets admits no landing pad, so an exception that leaves
// it skips its exit.
TEST_P(Unwinding, ProbesInFuncletsCarryTheirBundles) {
  TestModule M(MinGw + Funclets);
  probe(M, /*WithUnwinding=*/false);
  EXPECT_EQ(M.callsWithoutFunclet("f"), "");
  EXPECT_THAT(M.text(), HasSubstr("catchpad"));
  EXPECT_THAT(M.text(), HasSubstr("cleanuppad"));
}

TEST_P(Unwinding, PlainHooksInFuncletsAreBalanced) {
  TestModule M(Msvc + Funclets);
  compile(M);
  EXPECT_EQ(M.imbalance("f"), "") << M.text();
  EXPECT_EQ(M.callsWithoutFunclet("f"), "");
}

INSTANTIATE_TEST_SUITE_P(
    Levels, Unwinding,
    testing::Combine(testing::Values("optimized", "source", "light"),
                     testing::Values("O0", "O1", "O2", "O3", "Oz")),
    [](const auto &Info) {
      return std::get<0>(Info.param) + std::get<1>(Info.param);
    });

TEST(UnwindingChecks, SeeAnExceptionThatSkipsTheExit) {
  TestModule M(MinGw + Funclets);
  NamedLevel Level("optimized");
  M.run("default<O2>");
  EXPECT_THAT(M.probeImbalance("f"), HasSubstr("ends with a scope open"));
}

TEST(UnwindingChecks, SeeACallThatLacksItsFunclet) {
  TestModule M(MinGw + R"(
    define void @f() personality ptr @__CxxFrameHandler3 {
      invoke void @work() to label %done unwind label %cleanup
    cleanup:
      %pad = cleanuppad within none []
      call void @safe()
      cleanupret from %pad unwind to caller
    done:
      ret void
    })");
  EXPECT_EQ(M.callsWithoutFunclet("f"), "safe");
}

} // namespace
