// Where threads waited for each other, and who is to blame.

#include "views/Views.h"

#include "analysis/LockTotals.h"
#include "support/Text.h"

using namespace llvm;

namespace ppprofiler {

static Cell nameCell(const View &Shown, const CallingPath &Path,
                     StringRef Otherwise, std::string Indent = "") {
  Cell Name(Path.empty() ? Otherwise.str()
                         : Shown.rows()[Path.back().Caller].Name,
            Indent.empty() ? Style::Strong : Style::Plain);
  Name.Indent = std::move(Indent);
  for (const CallingLine &Step : ArrayRef(Path).drop_back(!Path.empty()))
    Name.Callers.push_back(Shown.rows()[Step.Caller].Name);
  return Name;
}

static Cell locationCell(const CallingPath &Path) {
  if (Path.empty())
    return "";
  std::string Text = Path.front().At.text();
  if (Path.size() > 1)
    Text += " > " + Path.back().At.text();
  return {Text, Style::Faint};
}

static std::string durationIfKnown(uint64_t Ns) {
  return Ns ? formatDuration(Ns) : "";
}

static void printRest(Screen &Out, size_t All, size_t MostRows,
                      StringRef What) {
  if (All > MostRows)
    Out.line(countOf(All - MostRows, "more " + What.str()) + " (--limit=N).",
             Style::Faint);
}

static constexpr StringRef NoHolder = "(between holders, or holder unknown)";

static void printWaiters(Screen &Out, const View &Shown,
                         ArrayRef<WaiterTotals> All, size_t MostRows) {
  constexpr size_t MostHolders = 3;
  if (All.empty())
    return;
  bool IsHeld = format::isHeld(All.front().Kind);
  // The history, which spans and instances come from, has no counts.
  bool HasCounts =
      any_of(All, [](const WaiterTotals &Own) { return Own.All.Waits; });
  bool HasLongest =
      any_of(All, [](const WaiterTotals &Own) { return Own.All.LongestNs; });
  Table Waits{
      {"total wait"},
      {HasCounts ? "count" : ""},
      {HasLongest ? "max wait" : "", Table::Extra},
      {"kind", Table::Extra},
      {IsHeld ? "waiter, and who held the lock" : "waiter, and who woke it",
       Table::Name},
      {"location", Table::Remark}};
  auto Add = [&](const WaitTotals &Sum, StringRef Kind, Cell Name,
                 const CallingPath &Path) {
    Waits.add({{formatDuration(Sum.Ns), Name.Look},
               HasCounts ? formatCount(Sum.Waits) : "",
               durationIfKnown(Sum.LongestNs),
               Kind.str(),
               std::move(Name),
               locationCell(Path)});
  };
  for (const WaiterTotals &Own : All.take_front(MostRows)) {
    Add(Own.All, kindName(Own.Kind),
        nameCell(Shown, Own.Waiter, "(standard library)"), Own.Waiter);
    for (const auto &[Holder, Sum] :
         ArrayRef(Own.Holders).take_front(MostHolders)) {
      if (Sum.Ns < Own.All.Ns / 100)
        break;
      StringRef Verb = IsHeld ? "  held by " : "  woken by ";
      Add(Sum, "",
          nameCell(Shown, Holder,
                   IsHeld ? NoHolder : "(timed out, or waker unknown)",
                   (Holder.empty() ? "  " : Verb).str()),
          Holder);
    }
  }
  Out.endLine();
  Waits.print(Out);
  printRest(Out, All.size(), MostRows, "path");
}

static void printByLock(Screen &Out, const View &Shown,
                        ArrayRef<LockTotals> All, size_t MostRows) {
  if (All.empty())
    return;
  bool HasCounts = Shown.profile().hasCounts();
  Table Locks{{"total wait"},
              {HasCounts ? "count" : ""},
              {HasCounts ? "longest hold" : ""},
              {"lock", Table::Name},
              {HasCounts ? "held longest by" : "", Table::Remark}};
  for (const LockTotals &Own : All.take_front(MostRows)) {
    const CallingPath &Holder =
        max_element(Own.Holders, [](const auto &A, const auto &B) {
          return A.second.LongestHoldNs < B.second.LongestHoldNs;
        })->first;
    bool IsKnown = Own.All.LongestHoldNs && !Holder.empty();
    Locks.add({formatDuration(Own.All.Ns),
               HasCounts ? formatCount(Own.All.Waits) : "",
               IsKnown ? ">" + formatDuration(Own.All.LongestHoldNs) : "",
               {Own.Name, Style::Strong},
               IsKnown ? Shown.rows()[Holder.front().Caller].Name : ""});
  }
  Out.endLine();
  Locks.print(Out);
  printRest(Out, All.size(), MostRows, "lock");
}

static Cell holderCell(const View &Shown, const UnendedWait &Own) {
  std::string Who = "  held by tid " + std::to_string(Own.State.HolderTid);
  if (Own.State.HolderTid == Own.Waiting->Tid)
    return nameCell(Shown, {}, "itself", "  held by ");
  if (Own.State.HasHolderEnded)
    return nameCell(Shown, {}, "which has ended", Who + ", ");
  return nameCell(Shown, Own.Holder, "",
                  Own.Holder.empty() ? Who : Who + ", now in ");
}

static void printUnended(Screen &Out, const View &Shown,
                         ArrayRef<UnendedWait> All, StringRef Heading,
                         size_t MostRows) {
  if (All.empty())
    return;
  Table Waits{{"wait so far"},
              {"tid"},
              {"lock"},
              {Heading, Table::Name},
              {"location", Table::Remark}};
  for (const UnendedWait &Own : All.take_front(MostRows)) {
    constexpr size_t LongestLockName = 24;
    Waits.add({">" + formatDuration(Own.Wait->Ns),
               std::to_string(Own.Waiting->Tid),
               elide(printable(Own.LockName), LongestLockName),
               nameCell(Shown, Own.Waiter, "(standard library)"),
               locationCell(Own.Waiter)});
    if (Own.State.HolderTid)
      Waits.add({"", "", "", holderCell(Shown, Own),
                 Own.State.HolderTid == Own.Waiting->Tid
                     ? ""
                     : locationCell(Own.Holder)});
  }
  Out.endLine();
  Waits.print(Out);
  printRest(Out, All.size(), MostRows, "thread");
}

void printLockWaits(Screen &Out, const View &Shown, ArrayRef<LockWait> Waits,
                    uint64_t LeastNs) {
  constexpr size_t MostRows = 3;
  std::vector<WaiterTotals> All = totalsByWaiter(Shown, Waits);
  erase_if(All, [&](const WaiterTotals &Own) { return Own.All.Ns < LeastNs; });
  for (bool IsHeld : {true, false}) {
    std::vector<WaiterTotals> Some = All;
    erase_if(Some, [&](const WaiterTotals &Own) {
      return format::isHeld(Own.Kind) != IsHeld;
    });
    printWaiters(Out, Shown, Some, MostRows);
  }
}

void printLocks(Screen &Out, const View &Shown, size_t MostRows) {
  printHeader(Out, Shown);
  LockSummary All = summarizeLocks(Shown);
  // Idle threads wait to be woken all the time, so locks come first.
  std::vector<WaiterTotals> ForLocks;
  std::vector<WaiterTotals> ForWakers;
  for (WaiterTotals &Own : All.Waiters)
    (format::isHeld(Own.Kind) ? ForLocks : ForWakers).push_back(std::move(Own));
  std::vector<UnendedWait> Deadlocked;
  std::vector<UnendedWait> Blocked;
  std::vector<UnendedWait> Asleep;
  for (UnendedWait &Own : All.Unended) {
    if (Own.State.IsInDeadlock)
      Deadlocked.push_back(std::move(Own));
    else if (format::isHeld(Own.Wait->Lock.Kind))
      Blocked.push_back(std::move(Own));
    else
      Asleep.push_back(std::move(Own));
  }

  if (!Deadlocked.empty()) {
    Out.endLine();
    Out.paragraph(
        "Deadlock: each of these threads waits for a lock that one of "
        "them holds.",
        Style::Warning);
  }
  printUnended(Out, Shown, Deadlocked, "deadlocked in", Deadlocked.size());
  printUnended(Out, Shown, Blocked, "still waiting for the lock in", MostRows);
  printWaiters(Out, Shown, ForLocks, MostRows);
  printByLock(Out, Shown, All.Locks, MostRows);
  printWaiters(Out, Shown, ForWakers, MostRows);
  printUnended(Out, Shown, Asleep, "still waiting to be woken in", MostRows);
  if (All.Waiters.empty() && All.Unended.empty()) {
    Out.endLine();
    Out.paragraph("No instrumented code waited for a lock, a condition "
                  "variable, a semaphore or a futex.");
  }
}

} // namespace ppprofiler
