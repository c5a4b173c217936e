// Blocks, layouts and slots, made by hand, as counts by node and by site.

#include "TestFile.h"
#include "analysis/SiteTotals.h"
#include "export/Exports.h"
#include "export/ViewFile.h"
#include "layout/Blocks.h"
#include "layout/Details.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/LEB128.h"
#include "gmock/gmock.h"

using namespace llvm;
using namespace ppprofiler::format;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

namespace ppprofiler {
namespace {

using List = std::vector<std::vector<int64_t>>;

constexpr Source Entries = makeSource(SourceKind::Entries);
constexpr Source counter(uint32_t Index) {
  return makeSource(SourceKind::Counter, Index);
}
constexpr uint32_t Direct = format::SlotEdgeDirect;
constexpr uint32_t Owns = format::SlotEdgeOwnsSlot | Direct;
constexpr int64_t Instruction = WorkScale;

template <typename Value> StringRef bytesOfAll(const std::vector<Value> &All) {
  return {reinterpret_cast<const char *>(All.data()),
          All.size() * sizeof(Value)};
}

class Counts : public TestFile {
protected:
  /// The numbers by which details name their texts.
  enum Text { File = 1, Malloc, Memcpy, Helper };

  Counts() {
    for (StringRef Name : {"a.c", "malloc", "memcpy", "helper"}) {
      format::TextRecord Record{{}, ++LastId, 0, {}};
      std::string Tail;
      Record.Bytes = RecordWriter::append(Tail, Record, Name);
      Body.add(Tag::Text, Record, Tail);
      Texts.push_back(LastId);
    }
    Main = node(0, function("main"));
  }

  Id node(Id Parent, Id Function, uint64_t Ns = 0) {
    Body.add(
        Tag::Node,
        format::NodeRecord{
            {}, ++LastId, ThreadId, Parent, Function, 0, 0, 0, Ns, 0, 0, 0, 0});
    return LastId;
  }

  static std::string details(ArrayRef<List> Lists) {
    std::string Bytes;
    raw_string_ostream Out(Bytes);
    for (const List &Items : Lists) {
      encodeULEB128(Items.size(), Out);
      encodeULEB128(Items.empty() ? 0 : Items[0].size(), Out);
      for (const auto &Item : Items)
        for (auto [Field, Value] : enumerate(Item))
          if (&Items - Lists.data() == 2 && Field == 2)
            encodeSLEB128(Value, Out);
          else
            encodeULEB128(Value, Out);
    }
    return Bytes;
  }

  /// Returns the block. Distance is added to the right one.
  Id block(const std::vector<Id> &Nodes, StringRef Details,
           std::vector<uint64_t> Counters = {}, ArrayRef<uint64_t> Slots = {},
           int64_t Distance = 0) {
    format::LayoutRecord Shape{};
    Shape.Self = ++LastId;
    Shape.SlotCount = Slots.size();
    Shape.CounterCount = Counters.size();
    std::string Tail;
    Shape.Details = RecordWriter::append(Tail, Shape, Details);
    Shape.Texts = RecordWriter::append(Tail, Shape, bytesOfAll(Texts));
    Body.add(Tag::Layout, Shape, Tail);

    format::BlockRecord Record{{}, ++LastId, Shape.Self, 0, {}};
    std::reverse(Counters.begin(), Counters.end());
    Tail = bytesOfAll(Counters);
    Record.Distance = sizeof Record + Tail.size() + Distance;
    Tail += bytesOf(BlockHeader{});
    for (uint64_t Count : Slots)
      Tail += bytesOf(Slot{0, Count});
    Record.Nodes = RecordWriter::append(Tail, Record, bytesOfAll(Nodes));
    Body.add(Tag::Block, Record, Tail);
    return LastId;
  }

  /// Returns where the record starts.
  size_t edge(format::SlotEdgeRecord Grown) {
    return Body.add(Tag::Edge, Grown.Edge,
                    bytesOf(Grown).drop_front(sizeof Grown.Edge));
  }

  /// main calls parse 10 times at line 5. That has a loop, and calls malloc and
  /// memcpy.
  void addParser() {
    Parse = node(Main, function("parse"), 1000);
    Id Outer = block({Main}, details({{{0, 1, 0, 0, 0, File, 5}}}), {},
                     {Unwatched | 10});
    Inner = block(
        {Parse},
        details({{{0, 1, 0, SiteMayBeLibrary | SiteAllocates, Malloc, File, 21,
                   Entries, 0, 64, 50 * Instruction, 0},
                  {1, 1, 0, SiteMayBeLibrary, Memcpy, File, 23, counter(0),
                   counter(1), 0, 10 * Instruction, Instruction / 8}},
                 {{0, File, 22, counter(0)}},
                 {{Entries, 0, -2 * Instruction},
                  {counter(0), 0, 3 * Instruction}}}),
        {200, 8000}, {0, 0});
    edge({{{}, 0, Main, 1}, 0, 0, Outer, 0, 0});
    edge({{{}, Main, Parse, 0}, Outer, 0, Inner, Owns, 0});
  }

  static std::vector<std::string> sitesOf(const Profile &Source) {
    View Shown = cantFail(View::create(Source, {}));
    std::vector<std::string> Lines;
    for (const auto &[Holder, Place, At, Own] :
         totalsBySite(Shown, Shown.tree()))
      Lines.push_back(Shown.rows()[Holder].Name + ":" +
                      std::to_string(Place->Line) + " " +
                      (Place->Kind == SiteKind::Loop ? "loop"
                       : Place->Kind == SiteKind::Call
                           ? Source.Functions[Place->Callee].Name
                           : "library " + Place->Symbol) +
                      " " + std::to_string(Own.Count));
    return Lines;
  }

  json::Object report() {
    totals();
    std::string Text;
    raw_string_ostream Out(Text);
    writeReportJson(Out, cantFail(View::create(Read, {})), SortKey::Name, 0);
    return *cantFail(json::parse(Text)).getAsObject();
  }

  std::vector<Id> Texts;
  Id Main = 0;
  Id Parse = 0;
  Id Inner = 0;
};

TEST_F(Counts, AnEdgeHasTheCallsInItsSlot) {
  Id Own = block({Main}, "", {}, {Unwatched | 100, 777, Unwatched | 5});
  size_t First = edge(
      {{{}, Main, node(Main, function("counting")), 3}, Own, 0, 0, Owns, 9});
  edge({{{}, Main, node(Main, function("watched")), 3}, Own, 1, 0, Owns, 9});
  edge({{{}, Main, node(Main, function("guest")), 3}, Own, 0, 0, Direct, 9});
  edge({{{}, Main, 0, 3}, Own, 2, 0, Owns, 0});
  Id Shared = node(Main, function("shared"));
  Body.add(Tag::SharedEdge,
           format::SharedEdgeRecord{{}, Main, Shared, Body.size() - First});
  auto Found = totals();
  EXPECT_EQ(Found["counting"].calls(), 103U);
  EXPECT_EQ(Found["watched"].calls(), 12U);
  EXPECT_EQ(Found["guest"].calls(), 3U);
  EXPECT_EQ(Found["shared"].calls(), 103U);
  EXPECT_EQ(Read.Processes[0].OrphanRecords, 0U);
}

TEST_F(Counts, CountersBecomeMetricsAndSites) {
  addParser();
  Totals Own = totals()["parse"];
  EXPECT_EQ(Own.self(Metric::Iterations), 200U);
  EXPECT_EQ(Own.self(Metric::LibraryCalls), 210U);
  EXPECT_EQ(Own.self(Metric::Allocations), 10U);
  EXPECT_EQ(Own.self(Metric::Allocated), 640U);
  EXPECT_EQ(Own.self(Metric::Work), 200U * 3 - 10 * 2 + 500 + 2000 + 1000);
  EXPECT_THAT(sitesOf(Read),
              ElementsAre("main:5 parse 10", "parse:21 library malloc 10",
                          "parse:22 loop 200", "parse:23 library memcpy 200"));
  EXPECT_THAT(Read.Warnings, ElementsAre());
}

TEST_F(Counts, AnIndirectSiteHasItsDirectEdgesByCallee) {
  Id Own = block({Main}, details({{{0, 2, 0, SiteIndirect, 0, File, 7}}}), {},
                 {Unwatched | 4, Unwatched | 6, Unwatched | 9});
  Id Square = node(Main, function("square"));
  edge({{{}, Main, Square, 0}, Own, 0, 0, Owns, 0});
  edge({{{}, Main, Square, 0}, Own, 1, 0, Owns, 0});
  edge({{{}, Main, Square, 0}, Own, 2, 0, Owns, 0});
  edge({{{}, Main, node(Main, function("circle")), 2}, Own, 1, 0, Direct, 0});
  edge({{{}, Main, node(Main, function("handler")), 1}, Own, 1, 0, 0, 0});
  totals();
  EXPECT_THAT(sitesOf(Read),
              UnorderedElementsAre("main:7 square 10", "main:7 circle 2"));
}

TEST_F(Counts, AFunctionWithProbesIsNoLibrary) {
  auto Call = [](int64_t Callee, int64_t Flags) {
    return std::vector<int64_t>{
        0, 0, 0,          SiteMayBeLibrary | Flags, Callee, File, 3, counter(0),
        0, 8, Instruction};
  };
  block({Main},
        details(
            {{Call(Malloc, SiteAllocates), Call(Memcpy, 0), Call(Helper, 0)}}),
        {5});
  function("malloc");
  function("memcpy", "b.c", /*Unit=*/1);
  block({node(Main, function("real"))}, details({{}, {}, {}, {{Helper}}}));
  edge({{{}, 0, Main, 1}, 0, 0, 0, 0, 0});
  Totals Own = totals()["main"];
  EXPECT_EQ(Own.self(Metric::LibraryCalls), 5U);
  EXPECT_EQ(Own.self(Metric::Work), 5U);
  EXPECT_EQ(Own.self(Metric::Allocated), 40U);
  EXPECT_THAT(sitesOf(Read),
              UnorderedElementsAre("main:3 malloc 5", "main:3 real 5",
                                   "main:3 library memcpy 5"));
}

TEST_F(Counts, WorkIsNeverNegative) {
  Id Own = block({Main}, details({{}, {}, {{Entries, 0, -Instruction}}}));
  edge({{{}, 0, Main, 1}, 0, 0, Own, 0, 0});
  EXPECT_EQ(totals()["main"].self(Metric::Work), 0U);
}

TEST_F(Counts, UnknownFieldsAndListsAreSkipped) {
  Id Own = block({Main},
                 details({{},
                          {{0, File, 2, counter(0), 99999}},
                          {{counter(0), 0, Instruction, 7}},
                          {},
                          {{1, 2}}}),
                 {30});
  edge({{{}, 0, Main, 1}, 0, 0, Own, 0, 0});
  EXPECT_EQ(totals()["main"].self(Metric::Work), 30U);
  EXPECT_THAT(sitesOf(Read), ElementsAre("main:2 loop 30"));
}

TEST_F(Counts, DamagedBlocksAreLeftOutWithAWarning) {
  std::string Loop = details({{}, {{0, File, 2, counter(0)}}});
  block({Main}, Loop, {30}, {}, 1 << 20);
  block({Main}, Loop, {30}, {}, -(1 << 20));
  block({Main}, StringRef(Loop).drop_back(), {30});
  block({Main}, details({{}, {{0, 99, 2, counter(1)}, {7, 0, 2, counter(0)}}}),
        {30});
  edge({{{}, 0, Main, 1}, 0, 0, 0, 0, 0});
  EXPECT_EQ(totals()["main"].self(Metric::Iterations), 0U);
  EXPECT_THAT(Read.Warnings, ElementsAre(HasSubstr("4 records left out")));
}

TEST_F(Counts, TimeInALibraryCallGoesToItsSite) {
  addParser();
  format::LibraryShareRecord Seen{{{}, Parse, Parse, 0, 0, 400}, Inner, 1};
  Body.add(Tag::Share, Seen.Share, bytesOf(Seen).drop_front(sizeof Seen.Share));
  json::Object Report = report();
  EXPECT_EQ(totals()["parse"].self(Metric::Time), 1000U);
  EXPECT_EQ(Report.getArray("sites")->back(),
            json::Value(json::Object{{"caller", "parse"},
                                     {"callee", "memcpy"},
                                     {"library", true},
                                     {"file", "a.c"},
                                     {"line", 23},
                                     {"calls", 200},
                                     {"bytes", 8000},
                                     {"work", 3000},
                                     {"ns", 400}}));
  EXPECT_EQ(Report.getArray("loops")->back(),
            json::Value(json::Object{{"function", "parse"},
                                     {"file", "a.c"},
                                     {"line", 22},
                                     {"iterations", 200},
                                     {"work", 600}}));
}

TEST_F(Counts, OldCodeHasNoCountsRatherThanZero) {
  Body.add(Tag::Edge,
           format::EdgeRecord{{}, Main, node(Main, function("aged")), 4});
  EXPECT_FALSE(report().get("sites"));
  EXPECT_FALSE(Read.metrics().contains(Metric::Work));

  addParser();
  json::Object Report = report();
  const json::Array &Functions = *Report.getArray("functions");
  EXPECT_FALSE(Functions[0].getAsObject()->get("self_work"));
  EXPECT_TRUE(Functions[1].getAsObject()->get("self_work"));
  EXPECT_THAT(Read.Warnings, ElementsAre(HasSubstr("leave out 1 function")));
}

TEST_F(Counts, AFilteredFileKeepsCountsAndSites) {
  addParser();
  uint64_t Work = totals()["parse"].self(Metric::Work);
  ViewOptions Options;
  Options.Hide = {"parse"};
  ProfileReader Reader;
  Reader.add(cantFail(open(fileOfView(cantFail(View::create(Read, Options))))));
  Profile Again = Reader.finish();
  EXPECT_EQ(totalsOf(Again)["main"].self(Metric::Work), Work);
  EXPECT_EQ(totalsOf(Again)["main"].self(Metric::Allocated), 640U);
  EXPECT_THAT(sitesOf(Again),
              ElementsAre("main:21 library malloc 10", "main:22 loop 200",
                          "main:23 library memcpy 200"));
}

TEST_F(Counts, AnIntervalHasWhatItsSitesGained) {
  addParser();
  totals();
  CallTree &Tree = Read.Threads[0].Tree;
  CallTree Earlier = Tree;
  Tree.Sites.back().Figures.Count += 7;
  Tree = growthSince(Earlier, Tree);
  EXPECT_THAT(sitesOf(Read), ElementsAre("parse:22 loop 7"));
}

} // namespace
} // namespace ppprofiler
