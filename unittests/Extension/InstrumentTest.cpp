// Where the pass named ppprofiler puts its hooks.

#include "PassFixture.h"

#include <gmock/gmock.h>

using ppprofiler::test::TestModule;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

namespace {

/// Instruments the module, whose function @f must end up balanced.
void instrument(TestModule &M) {
  ASSERT_NE(M.imbalance("f"), "");
  M.run("ppprofiler");
  EXPECT_EQ(M.invalidity(), "");
  EXPECT_EQ(M.imbalance("f"), "") << M.text();
}

void expectUntouched(const std::string &Assembly) {
  TestModule M(Assembly);
  const std::string Before = M.text();
  M.run("ppprofiler");
  EXPECT_EQ(M.text(), Before);
}

constexpr const char *SharedLandingPad = R"(
  define i32 @f() personality ptr @__gxx_personality_v0 {
  entry:
    invoke void @work() to label %again unwind label %pad
  again:
    invoke void @work() to label %done unwind label %pad
  done:
    ret i32 0
  pad:
    %tries = phi i32 [ 1, %entry ], [ 2, %again ]
    %caught = landingpad { ptr, i32 } catch ptr null
    ret i32 %tries
  })";

TEST(Instrument, ExitsAtEachReturnButNotAtUnreachable) {
  TestModule M(R"(
    define i32 @f(i32 %x) {
    entry:
      switch i32 %x, label %never [ i32 0, label %zero  i32 1, label %one ]
    zero:
      ret i32 10
    one:
      call void @safe()
      ret i32 11
    never:
      unreachable
    })");
  instrument(M);
  EXPECT_EQ(M.steps("f", "entry"), "enter switch");
  EXPECT_EQ(M.steps("f", "zero"), "exit ret");
  EXPECT_EQ(M.steps("f", "one"), "safe exit ret");
  EXPECT_EQ(M.steps("f", "never"), "unreachable");
}

TEST(Instrument, EntersAfterTheEntryAllocas) {
  TestModule M(R"(
    define void @f() {
    entry:
      %a = alloca i32
      %b = alloca [8 x i64]
      store i32 1, ptr %a
      ret void
    })");
  instrument(M);
  EXPECT_EQ(M.steps("f", "entry"), "alloca alloca enter store exit ret");
}

TEST(Instrument, LandingPadStaysFirstAfterItsPhis) {
  TestModule M(SharedLandingPad);
  instrument(M);
  EXPECT_EQ(M.steps("f", "entry"), "enter work");
  EXPECT_EQ(M.steps("f", "pad"), "phi landingpad exit ret");
}

TEST(Instrument, ValidityCheckSeesACallAheadOfALandingPad) {
  TestModule M(R"(
    define void @f() personality ptr @__gxx_personality_v0 {
    entry:
      invoke void @work() to label %done unwind label %pad
    done:
      ret void
    pad:
      %caught = landingpad { ptr, i32 } catch ptr null
      ret void
    })");
  instrument(M);
  M.insertCallAtStart("f", "pad");
  EXPECT_THAT(M.invalidity(), HasSubstr("not the first non-PHI instruction"));
}

TEST(Instrument, ExitsBeforeResume) {
  TestModule M(R"(
    define void @f() personality ptr @__gxx_personality_v0 {
    entry:
      invoke void @work() to label %done unwind label %pad
    done:
      ret void
    pad:
      %exception = landingpad { ptr, i32 } cleanup
      call void @safe()
      resume { ptr, i32 } %exception
    })");
  instrument(M);
  EXPECT_EQ(M.steps("f", "pad"), "landingpad safe exit resume");
}

TEST(Instrument, ExitsWhenAPlainCallThrows) {
  TestModule M("define void @f() { call void @work()  ret void }");
  instrument(M);
  EXPECT_THAT(M.text(), HasSubstr("invoke void @work()"));
}

TEST(Instrument, AddsNoPadWhereNothingCanThrow) {
  TestModule M("define void @f() { call void @safe()  ret void }");
  instrument(M);
  EXPECT_THAT(M.text(), Not(HasSubstr("landingpad")));
}

TEST(Instrument, ExitsWhenACatchDoesNotMatch) {
  TestModule M(R"(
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
  instrument(M);
  EXPECT_THAT(M.steps("f", "pad"), StartsWith("landingpad "));
  // The handler must not run for an exception that only passes through.
  EXPECT_THAT(M.steps("f", "pad"), Not(HasSubstr("safe")));
  EXPECT_THAT(M.text(), HasSubstr("resume"));
}

TEST(Instrument, FuncletsKeepTheirPadsAndCarryBundles) {
  TestModule M(R"(
    target triple = "x86_64-pc-windows-msvc"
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
      call void @work() [ "funclet"(token %catch) ]
      catchret from %catch to label %done
    cleanup:
      %pad = cleanuppad within none []
      call void @safe() [ "funclet"(token %pad) ]
      cleanupret from %pad unwind to caller
    done:
      ret void
    })");
  instrument(M);
  EXPECT_EQ(M.steps("f", "dispatch"), "catchswitch");
  EXPECT_THAT(M.steps("f", "handler"), StartsWith("catchpad work"));
  EXPECT_THAT(M.steps("f", "cleanup"), StartsWith("cleanuppad safe"));
  EXPECT_THAT(M.text(), ContainsRegex(R"(@__ppp_exit\([^)]*\) \[ "funclet")"));
}

TEST(Instrument, ExitsBeforeAMustTailCall) {
  TestModule M(R"(
    define void @f() {
    entry:
      musttail call void @work()
      ret void
    })");
  instrument(M);
  EXPECT_EQ(M.steps("f", "entry"), "enter exit work ret");
}

TEST(Instrument, LeavesDeclarationsAlone) {
  expectUntouched("declare void @f()");
}

TEST(Instrument, LeavesAModuleThatDefinesAHookAlone) {
  for (const std::string Hook : {"__ppp_enter", "__ppp_exit"})
    expectUntouched("define void @f() { ret void }\ndefine void @" + Hook +
                    "(ptr %name) { ret void }");
}

TEST(Instrument, SkipsNakedAndOptedOutFunctions) {
  TestModule M(R"(
    define void @bare() naked { entry: unreachable }
    define void @quiet() noprofile { entry: ret void }
    define void @f() { ret void })");
  instrument(M);
  EXPECT_EQ(M.steps("bare", "entry"), "unreachable");
  EXPECT_EQ(M.steps("quiet", "entry"), "ret");
}

TEST(Instrument, ASecondRunChangesNothing) {
  TestModule M(SharedLandingPad);
  instrument(M);
  const std::string Once = M.text();
  M.run("ppprofiler");
  EXPECT_EQ(M.text(), Once);
}

} // namespace
