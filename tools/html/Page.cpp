// model.js describes the data that is written here.

#include "html/Page.h"

#include "support/Text.h"
#include "views/Views.h"
#include "llvm/Support/JSON.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

static constexpr char PageTemplate[] = {
#include "PageTemplate.inc"
};

namespace {

/// Threads that the page's selector shows as one.
struct Series {
  std::string Title;
  bool IsNew;
  bool IsWaiting;
  std::vector<size_t> Threads;
};

} // namespace

static std::vector<Series> seriesOf(const View &Shown, const Runs *Compared) {
  constexpr size_t MostListed = 64;
  const Profile &Source = Shown.profile();
  // Ids differ from run to run, and a long list is no help.
  bool ByName = Compared || Source.Threads.size() > MostListed;
  std::vector<Series> All;
  std::map<std::tuple<std::string, bool, bool>, size_t> Index;
  for (bool IsWaiting : {false, true}) {
    for (size_t Own : IsWaiting ? Shown.waitingThreads() : Shown.threads()) {
      const Thread &Running = Source.Threads[Own];
      std::string Title = Running.title();
      if (ByName)
        Title = Running.IsMain ? "main" : "threads named " + Running.Name;
      bool IsNew = !Compared || Compared->isNew(Compared->runOf(Running));
      auto [Slot, IsFirst] =
          Index.try_emplace({Title, IsNew, IsWaiting}, All.size());
      if (IsFirst)
        All.push_back({Title, IsNew, IsWaiting, {}});
      All[Slot->second].Threads.push_back(Own);
    }
  }
  return All;
}

/// Adds the series' paths to Union, by whose nodes it gives its figures.
static void writeSeries(json::OStream &Json, const Series &Own,
                        const CallTree &Tree, TreeMerger &Union) {
  std::vector<NodeId> Places = Union.addPaths(Tree);
  Json.attribute("title", printable(Own.Title));
  Json.attribute("isNew", Own.IsNew);
  Json.attribute("isWaiting", Own.IsWaiting);
  Json.attributeArray("figures", [&] {
    for (NodeId Index = 1; Index < Tree.size(); ++Index) {
      const CallNode &Node = Tree.Nodes[Index];
      Json.value(Places[Index]);
      Json.value(Tree.calls(Index));
      Json.value(Tree.self(Metric::Time, Index));
      Json.value(int{Node.SelfSampled.contains(Metric::Time)} +
                 2 * int{Node.TotalSampled.contains(Metric::Time)});
    }
  });
  Json.attributeArray("crossCalls", [&] {
    for (const CrossCall &Call : Tree.CrossCalls) {
      Json.value(Places[Call.Caller]);
      Json.value(Places[Call.Callee]);
      Json.value(Call.Calls);
    }
  });
}

static void writeData(json::OStream &Json, const View &Shown,
                      const Runs *Compared) {
  const Profile &Source = Shown.profile();
  Json.attribute("command", printable(commandText(Source)));
  Json.attribute("summary", Compared ? "" : summaryText(Source));
  Json.attribute("baseRuns", Compared ? Compared->Count.Base : 0);
  Json.attribute("newRuns", Compared ? Compared->Count.New : 1);
  Json.attributeArray("warnings", [&] {
    for (const std::string &Warning : Source.Warnings)
      Json.value(printable(Warning));
  });
  Json.attributeArray("rows", [&] {
    for (const Row &Own : Shown.rows())
      Json.object([&] {
        Json.attribute("name", printable(Own.Name));
        Json.attribute("fullName", printable(Own.Source->Name));
        Json.attribute("location", printable(locationOf(*Own.Source)));
      });
  });
  TreeMerger Merged;
  Json.attributeArray("series", [&] {
    for (const Series &Own : seriesOf(Shown, Compared))
      Json.object(
          [&] { writeSeries(Json, Own, Shown.treeOf(Own.Threads), Merged); });
  });
  CallTree Union = Merged.take();
  Json.attributeArray("nodes", [&] {
    for (const CallNode &Node : drop_begin(Union.Nodes)) {
      Json.value(Node.Parent);
      Json.value(Node.Callee);
    }
  });
}

void writePage(raw_ostream &Out, const View &Shown, const Runs *Compared,
               double MinPercent) {
  std::string Data;
  raw_string_ostream DataStream(Data);
  json::OStream Json(DataStream);
  Json.object([&] {
    Json.attribute("minPercent", MinPercent);
    writeData(Json, Shown, Compared);
  });

  auto [Before, After] = StringRef(PageTemplate).split("\"PROFILE\"");
  Out << Before;
  // Without a '<', no name can end the element that holds the data.
  for (StringRef Rest = Data; !Rest.empty();) {
    StringRef Plain = Rest.take_front(Rest.find('<'));
    Out << Plain << (Plain.size() < Rest.size() ? "\\u003c" : "");
    Rest = Rest.substr(Plain.size() + 1);
  }
  Out << After;
}

} // namespace ppprofiler
