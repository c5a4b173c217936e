#include "html/Locks.h"

#include "analysis/LockTotals.h"
#include "support/Text.h"

using namespace llvm;

namespace ppprofiler {

/// A click leads to its outermost call, which tells it from other paths.
static void writePath(PageData &Data, const View &Shown, StringRef Key,
                      const CallingPath &Path) {
  if (Path.empty())
    return;
  std::string Text;
  for (const CallingLine &Step : Path)
    Text += (Text.empty() ? "" : " > ") + Shown.rows()[Step.Caller].Name;
  Data.Json.attributeObject(Key, [&] {
    Data.optionalText("text", Text + ", " + Path.front().At.text());
    Data.Json.attribute("function", Path.front().Caller);
    Data.optionalText("file", Path.front().At.File);
    Data.Json.attribute("line", Path.front().At.Number);
  });
}

static void writeSum(PageData &Data, const View &Shown,
                     const BlamedWaits &Sum) {
  Data.Json.attribute("waits", Sum.All.Waits);
  Data.Json.attribute("ns", Sum.All.Ns);
  const auto &[Holder, Part] = Sum.Holders.front();
  writePath(Data, Shown, "holder", Holder);
  Data.Json.attribute("holderNs", Part.Ns);
}

void writeLocks(PageData &Data, const View &Shown) {
  json::OStream &Json = Data.Json;
  LockSummary All = summarizeLocks(Shown);
  Json.attributeArray("locks", [&] {
    for (const LockTotals &Own : All.Locks)
      Json.object([&] {
        Data.optionalText("name", Own.Name);
        writeSum(Data, Shown, Own);
      });
  });
  for (bool IsHeld : {true, false}) {
    Json.attributeArray(IsHeld ? "lockWaits" : "wakeWaits", [&] {
      for (const WaiterTotals &Own : All.Waiters)
        if (format::isHeld(Own.Kind) == IsHeld)
          Json.object([&] {
            Json.attribute("name", kindName(Own.Kind));
            writePath(Data, Shown, "waiter", Own.Waiter);
            writeSum(Data, Shown, Own);
          });
      for (const UnendedWait &Own : All.Unended)
        if (format::isHeld(Own.Wait->Lock.Kind) == IsHeld)
          Json.object([&] {
            Data.optionalText("name",
                              Own.LockName + (Own.State.IsInDeadlock
                                                  ? " (deadlocked)"
                                                  : " (still waiting)"));
            writePath(Data, Shown, "waiter", Own.Waiter);
            writePath(Data, Shown, "holder", Own.Holder);
            Json.attribute("waits", 1);
            Json.attribute("ns", Own.Wait->Ns);
            Json.attribute("holderNs", Own.Wait->Ns);
          });
    });
  }
}

} // namespace ppprofiler
