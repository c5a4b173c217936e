#include "analysis/Matching.h"
#include "support/Text.h"
#include "llvm/Demangle/Demangle.h"
#include "gtest/gtest.h"

using namespace llvm;

namespace ppprofiler {
namespace {

Function functionOf(StringRef Symbol, StringRef File = "", uint32_t Line = 0) {
  return {demangle(Symbol), Symbol.str(), File.str(), 0, Line, false, {}};
}

using Names = std::vector<std::string>;

Names shortNames(ArrayRef<Function> Functions) {
  std::vector<NameParts> Parts(Functions.begin(), Functions.end());
  std::vector<const NameParts *> Pointers;
  Pointers.reserve(Parts.size());
  for (const NameParts &One : Parts)
    Pointers.push_back(&One);
  return distinctShortNames(Pointers);
}

TEST(ShortNames, DropAllButTheName) {
  const std::pair<StringRef, StringRef> Cases[] = {
      {"main", "main"},
      {"_Z4pickIimET_S0_T0_", "pick"},
      {"_ZN12_GLOBAL__N_11A1fB5cxx11Ev", "A::f"},
      {"_ZN1n3BoxIiEC2ERKS1_", "n::Box(const Box&)"},
      {"_ZN1n11json_abi_v31fEv", "n::f"},
      {"_ZN1AC1EOS_", "A(A&&)"},
      {"_ZN1AC1Ei", "A::A"},
      {"_ZN1AD2Ev", "A::~A"},
      {"_ZN1AaSERKS_", "A::operator=(const A&)"},
      {"_ZNK1AclEi", "A::operator()"},
      {"_ZNK1AptEv", "A::operator->"},
      {"_ZltIiEb1AT_", "operator<"},
      {"_ZlsIiEb1AT_", "operator<<"},
      {"_ZZ4mainENK3$_0clEv", "main::{lambda}"},
      {"_ZZ1fIiEvT_ENKUlvE_clEv", "f::{lambda}"},
      {"_ZZNK1A1gEvENKUliE0_clEi", "A::g::{lambda}"},
      {"_Z4taskv.resume", "task.resume"},
      {"_Znot_mangled", "_Znot_mangled"},
  };
  for (auto [Symbol, Short] : Cases)
    EXPECT_EQ(shortNames(functionOf(Symbol)), Names{Short.str()})
        << Symbol.str();
}

TEST(ShortNames, GrowOnlyByWhatTellsThemApart) {
  EXPECT_EQ(shortNames({functionOf("_Z1fi"), functionOf("_Z1fRKN1n1AE"),
                        functionOf("_Z1gi")}),
            (Names{"f(int)", "f(const A&)", "g"}));
  EXPECT_EQ(shortNames({functionOf("_Z1fPFviEl"), functionOf("_Z1fv")}),
            (Names{"f(void (*), long)", "f()"}));
  EXPECT_EQ(shortNames({functionOf("_Z1fIiEvT_"), functionOf("_Z1fIdEvT_")}),
            (Names{"f<int>", "f<double>"}));
  EXPECT_EQ(
      shortNames({functionOf("_Z1fI1BI1XEEvv"), functionOf("_Z1fI1BI1YEEvv")}),
      (Names{"f [X]", "f [Y]"}));
  EXPECT_EQ(shortNames({functionOf("_ZN1A1fEv"), functionOf("_ZNK1A1fEv")}),
            (Names{"A::f()", "A::f() const"}));
  EXPECT_EQ(shortNames({functionOf("_ZN1AD0Ev"), functionOf("_ZN1AD2Ev")}),
            (Names{"A::~A [deleting]", "A::~A"}));
  EXPECT_EQ(shortNames(
                {functionOf("work", "x/a.c", 3), functionOf("work", "b.c", 4)}),
            (Names{"work [a.c:3]", "work [b.c:4]"}));
  EXPECT_EQ(shortNames({functionOf("work"), functionOf("work")}),
            (Names{"work #1", "work #2"}));
}

TEST(Library, IsKnownByItsPlaceOrItsNamespace) {
  auto IsLibrary = [](StringRef Symbol, StringRef File) {
    return NameParts(functionOf(Symbol, File)).isStandardLibrary();
  };
  EXPECT_TRUE(IsLibrary("_ZnwmPv", "/usr/include/c++/12/new"));
  EXPECT_TRUE(IsLibrary("_ZNSt6vectorIiSaIiEE5clearEv", ""));
  EXPECT_FALSE(IsLibrary("_ZNKSt4hashI1AEclERKS0_", "src/a.h"));
  EXPECT_FALSE(IsLibrary("_Z1fSt6vectorIiSaIiEE", ""));
  EXPECT_FALSE(IsLibrary("_Z1fv", "/home/me/c++/a.cpp"));
}

TEST(Matching, TakesEverySpellingOfAName) {
  Function Subject = functionOf("_ZN1n3BoxIiE4openEi");
  NameParts Parts(Subject);
  for (StringRef Pattern :
       {"open", "Box::open", "n::Box<int>::open", "open(int)",
        "_ZN1n3BoxIiE4openEi", "Box::*", "*pe*"})
    EXPECT_TRUE(namesFunction(Pattern, Parts, "")) << Pattern.str();
  for (StringRef Pattern : {"pen", "Box", "*int*", "open*open", ""})
    EXPECT_FALSE(namesFunction(Pattern, Parts, "")) << Pattern.str();
}

TEST(Text, FitsNamesAndNeverSplitsACharacter) {
  EXPECT_EQ(fitName("outer::Inner::method", 14), "Inner::method");
  EXPECT_EQ(fitName("Box<n::Long>::open", 14), "open");
  EXPECT_EQ(fitName("n::method<LongArgument>", 14), "method<LongA..");
  EXPECT_EQ(elide("\u00e4\u00f6\u00fc\u00e4\u00f6\u00fc", 5), "\u00e4..");
}

TEST(Text, SpellsAndReadsDurations) {
  EXPECT_EQ(formatDuration(999), "999 ns");
  EXPECT_EQ(formatDuration(999600), "1.00 ms");
  EXPECT_EQ(formatDuration(3600000000000), "3600 s");
  EXPECT_EQ(parseDuration("1.5 ms"), 1500000U);
  for (StringRef Bad : {"", "5", "ms", "-1s", "nans", "1e30s", "5 minutes"})
    EXPECT_FALSE(parseDuration(Bad)) << Bad.str();
}

} // namespace
} // namespace ppprofiler
