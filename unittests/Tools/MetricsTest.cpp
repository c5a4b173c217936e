// A column that a reader fills reaches every view, export and rule.

#include "export/Exports.h"
#include "views/Diff.h"
#include "gmock/gmock.h"

using namespace llvm;
using testing::HasSubstr;
using testing::Not;

namespace ppprofiler {

static void PrintTo(const MetricDescriptor &Own, std::ostream *Out) {
  *Out << Own.Name.str();
}

namespace {

class Columns : public testing::TestWithParam<MetricDescriptor> {
protected:
  Columns() {
    for (const char *Name : {"(unknown callers)", "(not sampled)",
                             "(waiting, not placed)", "main", "parse"})
      Both.Functions.push_back({Name, Name, "a.c", 0, 1, false, {}});
  }

  /// A process in which main has 100 of the metric, and calls parse.
  void addProcess(uint64_t OfParse) {
    Thread &Running = Both.Threads.emplace_back();
    Running.Owner = Both.Processes.size();
    CallTree &Tree = Running.Tree;
    NodeId Main = Tree.add(RootNode, FirstNamedFunction);
    NodeId Parse = Tree.add(Main, FirstNamedFunction + 1);
    Tree.edit(Metric::Calls, Main) = Tree.edit(Metric::Calls, Parse) = 1;
    Tree.edit(Own.Id, Main) = 100;
    Tree.edit(Own.Id, Parse) = OfParse;
    Both.Processes.emplace_back().Metrics.insert(Own.Id);
    Compared.RunOfProcess.push_back(Running.Owner);
  }

  View view(ViewOptions Options = {}) const {
    Options.Measure = Own.Id;
    return cantFail(View::create(Both, Options));
  }

  template <typename Writer> static std::string textOf(Writer Write) {
    std::string Text;
    raw_string_ostream Out(Text);
    Write(Out);
    return Text;
  }

  const MetricDescriptor &Own = GetParam();
  Runs Compared;
  Profile &Both = Compared.Both;
};

TEST_P(Columns, ReachTheViewsAndExports) {
  addProcess(23);
  EXPECT_EQ(textOf([&](raw_ostream &Out) { writeFolded(Out, view()); }),
            "main 100\nmain;parse 23\n");
  std::string Json = textOf([&](raw_ostream &Out) {
    writeReportJson(Out, view(), SortKey::Self, 0);
  });
  EXPECT_THAT(Json, HasSubstr((Own.SelfField + "\": 23").str()));
  EXPECT_EQ(StringRef(Json).contains((Own.judgedField() + "\": 123").str()),
            Own.hasTotal());
  EXPECT_THAT(textOf([&](raw_ostream &Out) {
                writeReportCsv(Out, view(), SortKey::Self, 0);
              }),
              HasSubstr(Own.SelfField.str()));
  for (auto *Print : {printReport, printTree})
    EXPECT_THAT(textOf([&, Print](raw_ostream &Out) {
                  Screen Terminal(Out);
                  Print(Terminal, view(), {});
                }),
                HasSubstr(" 123"));
}

TEST_P(Columns, GoToTheCallerOfAFoldedFunction) {
  addProcess(23);
  ViewOptions Options;
  Options.Hide = {"parse"};
  EXPECT_EQ(view(Options).tree().sum(Own.Id),
            Own.Adds == Accumulation::Entries ? 100U : 123U);
}

TEST_P(Columns, AreRulesOfTheGate) {
  for (uint64_t OfParse : {50, 50, 90, 90})
    addProcess(OfParse);
  Compared.Count = {2, 2};
  View Shown = view();
  Assessment Changes(Compared, Shown);
  auto VerdictOn = [&](StringRef Limit) {
    return worstOf(applyGate(
        cantFail(parseGate((Own.Name + Limit).str(), "1,1ns")), Changes));
  };
  EXPECT_EQ(VerdictOn(">70%"), Verdict::Fail);
  EXPECT_EQ(VerdictOn(">90%"), Verdict::Pass);
}

TEST_P(Columns, OfAnIntervalAreDifferencesUnlessGauges) {
  addProcess(20);
  addProcess(23);
  EXPECT_EQ(growthSince(Both.Threads[0].Tree, Both.Threads[1].Tree).sum(Own.Id),
            Own.Adds == Accumulation::Gauge ? 123U : 3U);
}

class OptionalColumns : public Columns {};

TEST_P(OptionalColumns, ThatOneProcessLacksAreAbsentAndNotZero) {
  addProcess(23);
  Both.Processes.emplace_back().Source = "old.ppp";
  EXPECT_THAT(toString(Both.require(Own.Id)), HasSubstr("old.ppp: has no"));
  EXPECT_THAT(textOf([&](raw_ostream &Out) {
                writeReportCsv(Out, cantFail(View::create(Both, {})),
                               SortKey::Self, 0);
              }),
              Not(HasSubstr(Own.SelfField.str())));
}

INSTANTIATE_TEST_SUITE_P(Each, Columns, testing::ValuesIn(allMetrics()));
INSTANTIATE_TEST_SUITE_P(Each, OptionalColumns,
                         testing::ValuesIn(allMetrics().drop_front(2)));

} // namespace

} // namespace ppprofiler
