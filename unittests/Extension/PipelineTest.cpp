// What the default pipelines do once the plugin's callbacks are registered.

#include "PassFixture.h"

#include "llvm/Config/llvm-config.h"

#include <gmock/gmock.h>

using ppprofiler::test::TestModule;
using testing::HasSubstr;
using testing::Not;

namespace {

std::string programFor(const std::string &Triple) {
  return "target triple = \"" + Triple + R"("
    define void @f() nounwind {
    entry:
      call void @safe()
      fence seq_cst
      ret void
    })";
}

/// The host's runtime is the one that is always built.
const char *const Linux = LLVM_HOST_TRIPLE;

class DefaultPipeline : public testing::TestWithParam<std::string> {
protected:
  static std::string pipeline() { return "default<" + GetParam() + ">"; }
};

TEST_P(DefaultPipeline, PlacesProbesWithNoPassNamed) {
  TestModule M(programFor(Linux));
  M.run(pipeline());
  EXPECT_EQ(M.invalidity(), "");
  EXPECT_THAT(M.text(), HasSubstr("__ppp"));
  EXPECT_THAT(M.steps("f", "entry"), Not(HasSubstr("enter")));
  EXPECT_THAT(M.steps("f", "entry"), Not(testing::StartsWith("safe")));
}

TEST_P(DefaultPipeline, InstrumentsOnceAfterTheNamedPass) {
  TestModule Alone(programFor(Linux));
  TestModule Named(programFor(Linux));
  Alone.run(pipeline());
  Named.run("ppprofiler," + pipeline());
  EXPECT_EQ(Named.steps("f", "entry"), Alone.steps("f", "entry"));
}

TEST_P(DefaultPipeline, LeavesOtherTargetsAlone) {
  TestModule M(programFor("riscv64-unknown-elf"));
  M.run(pipeline());
  EXPECT_THAT(M.text(), Not(HasSubstr("ppp")));
}

TEST_P(DefaultPipeline, KeepsTheHooksThatWereAskedForOnOtherTargets) {
  TestModule M(programFor("riscv64-unknown-elf"));
  M.run("ppprofiler," + pipeline());
  EXPECT_EQ(M.invalidity(), "");
  EXPECT_EQ(M.steps("f", "entry"), "enter safe fence exit ret");
}

INSTANTIATE_TEST_SUITE_P(Levels, DefaultPipeline,
                         testing::Values("O0", "O1", "O2", "O3"));

} // namespace
