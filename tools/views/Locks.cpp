// Where threads waited for each other, and who let them go on.

#include "views/Views.h"

#include "analysis/LockTotals.h"
#include "support/Text.h"

using namespace llvm;

namespace ppprofiler {

static void printWaits(Screen &Out, const View &Shown, ArrayRef<LockTotals> All,
                       size_t MostRows) {
  constexpr size_t MostHolders = 3;
  bool IsCondition = All.front().isCondition();
  Table Waits{
      {"waited"},
      {"waits"},
      {"longest", Table::Extra},
      {IsCondition ? "" : "for", Table::Extra},
      {IsCondition ? "waits for a condition" : "waits for a lock", Table::Name},
      {"location", Table::Remark}};
  auto Add = [&](const WaitTotals &Sum, StringRef Kind, Cell Name,
                 const CallingLine &Line) {
    Waits.add({{formatDuration(Sum.Ns), Name.Look},
               formatCount(Sum.Waits),
               formatDuration(Sum.LongestNs),
               IsCondition ? "" : Kind.str(),
               std::move(Name),
               {Line.Caller == NoLabel ? "" : Line.At.text(), Style::Faint}});
  };
  auto NameOf = [&](const CallingLine &Line, StringRef Otherwise) {
    return Line.Caller == NoLabel ? Otherwise.str()
                                  : Shown.rows()[Line.Caller].Name;
  };
  for (const LockTotals &Own : All.take_front(MostRows)) {
    Add(Own.All, Own.Kind,
        {NameOf(Own.Waiter, "(standard library)"), Style::Strong}, Own.Waiter);
    for (const auto &[Holder, Sum] :
         ArrayRef(Own.Holders).take_front(MostHolders)) {
      if (Sum.Ns < Own.All.Ns / 100)
        break;
      Cell Name(NameOf(Holder, IsCondition ? "(a timeout, or not seen)"
                                           : "(not seen)"));
      Name.Indent = IsCondition ? "  woken by " : "  held by ";
      Add(Sum, "", std::move(Name), Holder);
    }
  }
  Out.endLine();
  Waits.print(Out);
  if (All.size() > MostRows)
    Out.line(countOf(All.size() - MostRows, "more call") + " (--limit=N).",
             Style::Faint);
}

void printLocks(Screen &Out, const View &Shown, size_t MostRows) {
  printHeader(Out, Shown);
  std::vector<LockTotals> Locks;
  std::vector<LockTotals> Conditions;
  for (LockTotals &Own : totalsByLock(Shown))
    (Own.isCondition() ? Conditions : Locks).push_back(std::move(Own));
  // Idle threads wait for a condition all the time, so locks come first.
  if (Locks.empty()) {
    Out.endLine();
    Out.paragraph("No code with probes found a lock taken.");
  } else {
    printWaits(Out, Shown, Locks, MostRows);
  }
  if (!Conditions.empty())
    printWaits(Out, Shown, Conditions, MostRows);
}

} // namespace ppprofiler
