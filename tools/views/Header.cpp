// What was run, and what a reader must know before the figures.

#include "views/Views.h"

#include "model/History.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ppprofiler {

StringRef endingText(format::Ending End, bool IsRunning) {
  switch (End) {
  case format::Ending::Exit:
    return "exited";
  case format::Ending::ImmediateExit:
    return "ended by _exit";
  case format::Ending::Abort:
    return "aborted";
  case format::Ending::Exec:
    return "ended by exec";
  case format::Ending::Snapshot:
    return IsRunning ? "still running" : "snapshot";
  case format::Ending::Unknown:
    break;
  }
  return "cut short";
}

std::string commandText(const Profile &Source) {
  const Process &First = Source.firstProcess();
  std::string Text;
  for (const std::string &Argument : First.Command)
    Text += (Text.empty() ? "" : " ") + shellWord(Argument);
  return Text.empty() ? First.Source : Text;
}

std::string summaryText(const Profile &Source) {
  uint64_t Threads = 0;
  uint64_t Calls = 0;
  for (const Thread &Running : Source.Threads) {
    Threads += Running.Count;
    Calls += Running.Tree.sum(Metric::Calls);
  }
  uint64_t CpuNs = 0;
  for (const Process &Subject : Source.Processes)
    CpuNs += Subject.CpuNs;
  uint64_t WallNs = Source.wallNs();
  std::string Text = countOf(Threads, "thread") + ", ";
  if (Source.hasCounts())
    Text += countOf(Calls, "call") + ", ";
  Text += "wall " + formatDuration(WallNs);
  return CpuNs ? Text + ", CPU " + formatDuration(CpuNs) : Text;
}

std::string spanText(const Profile &Source) {
  std::optional<TimeSpan> Span;
  for (const Process &Subject : Source.Processes) {
    if (!Subject.SpanFromNs)
      continue;
    TimeSpan Own = {*Subject.SpanFromNs, *Subject.SpanFromNs + Subject.WallNs};
    Span = {std::min(Span.value_or(Own).FromNs, Own.FromNs),
            std::max(Span.value_or(Own).ToNs, Own.ToNs)};
  }
  std::string Text = Span ? "From " + momentText(Span->FromNs) + " to " +
                                momentText(Span->ToNs) + " of the run. "
                          : "";
  if (!Source.hasCounts())
    Text += "A span has times, and no counts, as counts carry no timestamps.";
  return StringRef(Text).rtrim().str();
}

/// Says when the heap's figures are those of only a part of the run.
static std::string heapSwitchText(const Profile &Source) {
  for (const Process &Own : reverse(Source.Processes)) {
    if (!Own.HeapOnNs && !Own.HeapOffNs)
      continue;
    return "The heap figures cover only the blocks allocated" +
           (Own.HeapOnNs ? " after " + momentText(*Own.HeapOnNs) : "") +
           (Own.HeapOnNs && Own.HeapOffNs ? " and" : "") +
           (Own.HeapOffNs ? " before " + momentText(*Own.HeapOffNs) : "") +
           " of the run.";
  }
  return {};
}

std::string samplingText(const Profile &Source) {
  constexpr uint64_t LeastNs = 1'000'000;
  uint64_t WholeNs = 0;
  std::array<uint64_t, FirstNamedFunction> PlaceholderNs{};
  for (const Thread &Running : Source.Threads) {
    const CallTree &Tree = Running.Tree;
    WholeNs += Tree.sum(Metric::Time);
    for (NodeId Node = 1; Node < Tree.size(); ++Node)
      if (Label Own = Tree.Nodes[Node].Callee; Own < FirstNamedFunction)
        PlaceholderNs[Own] += Tree.self(Metric::Time, Node);
  }
  uint64_t OutsideNs = 0;
  bool HasTimer = false;
  for (const Process &Subject : Source.Processes) {
    OutsideNs += Subject.OutsideNs;
    HasTimer |= Subject.Sampler == format::SampleSource::Timer;
  }

  SmallVector<std::string> Unplaced;
  auto Mention = [&](uint64_t Ns, StringRef What) {
    if (Ns >= std::max(LeastNs, WholeNs / 100))
      Unplaced.push_back(formatDuration(Ns) + " " + What.str());
  };
  Mention(PlaceholderNs[NotSampled], "not sampled");
  Mention(PlaceholderNs[WaitingNotPlaced], "waiting in an unknown place");
  Mention(OutsideNs, "outside instrumented code");
  SmallVector<std::string> Sentences;
  if (HasTimer)
    Sentences.push_back("Sampled by a timer, so short times are rough.");
  if (!Unplaced.empty())
    Sentences.push_back(
        "Time not attributed to a function: " + join(Unplaced, ", ") + ".");
  return join(Sentences, " ");
}

/// What the processes took of the machine, as far as all of them have told.
static std::string usageText(const Profile &Source) {
  uint64_t CpuNs = 0;
  uint64_t SystemNs = 0;
  uint64_t MostBytes = 0;
  for (const Process &Subject : Source.Processes) {
    if (!Subject.SystemNs)
      return {};
    CpuNs += Subject.CpuNs;
    SystemNs += *Subject.SystemNs;
    MostBytes = std::max(MostBytes, Subject.PeakResidentBytes.value_or(0));
  }
  std::string Text = "user " + formatDuration(lessOrZero(CpuNs, SystemNs)) +
                     ", system " + formatDuration(SystemNs);
  return MostBytes ? Text + ", peak memory " + formatBytes(MostBytes) : Text;
}

/// Says why the rows add up to notably less than the CPU time.
static std::string overheadText(const Profile &Source) {
  constexpr uint64_t LeastNs = 10'000'000;
  uint64_t CpuNs = 0;
  uint64_t OverheadNs = 0;
  for (const Process &Subject : Source.Processes) {
    CpuNs += Subject.CpuNs;
    OverheadNs += std::min(Subject.OverheadNs, Subject.CpuNs);
  }
  if (OverheadNs < std::max(LeastNs, CpuNs / 20))
    return {};
  return "Profiler's own code: ~" + formatDuration(OverheadNs) +
         " of the CPU time, which is in no row";
}

/// Says when wall time is a poor guide to the code.
static std::string scarcityText(const Profile &Source) {
  constexpr uint64_t LeastNs = 20'000'000;
  uint64_t CpuNs = 0;
  uint64_t RunnableNs = 0;
  for (const Thread &Running : Source.Threads) {
    CpuNs += Running.CpuNs;
    RunnableNs += Running.Away ? Running.Away->RunnableNs : 0;
  }
  if (!Source.metrics().contains(Metric::Cpu) || Source.Threads.empty())
    return {};
  if (RunnableNs > std::max(CpuNs / 4, LeastNs))
    return "Short of cores: threads waited " + formatDuration(RunnableNs) +
           " for a CPU (--metric=cpu omits that)";
  if (uint64_t WallNs = Source.wallNs(); WallNs > std::max(2 * CpuNs, LeastNs))
    return "Mostly waiting: on a CPU for " + formatPercent(CpuNs, WallNs) +
           " of the run (see ppprofiler threads)";
  return {};
}

std::string waitingThreadsText(const View &Shown) {
  CallTree Tree = Shown.treeOf(Shown.waitingThreads());
  if (Tree.size() == 1)
    return {};
  uint64_t Threads = 0;
  for (size_t Index : Shown.waitingThreads())
    Threads += Shown.profile().Threads[Index].Count;
  NodeId Longest = 1;
  for (NodeId Node = 1; Node < Tree.size(); ++Node)
    if (Tree.self(Metric::Time, Node) > Tree.self(Metric::Time, Longest))
      Longest = Node;
  StringRef Place = Shown.rows()[Tree.Nodes[Longest].Callee].Name;
  return "Not shown: " + countOf(Threads, "thread") + " that only waited, " +
         formatDuration(Tree.sum(Metric::Time)) + ", most in " +
         fitName(printable(Place), 30);
}

std::string stateText(const Profile &Source) {
  const Process &First = Source.firstProcess();
  std::string State = First.IsInterval
                          ? "an interval"
                          : endingText(First.End, First.IsRunning).str();
  if (First.Mode == format::Mode::Trace)
    State += ", traced";
  if (Source.Processes.size() > 1)
    State +=
        "; and " + countOf(Source.Processes.size() - 1,
                           First.IsInterval ? "more interval" : "more process");
  return State;
}

std::vector<Cell> headerLines(const Profile &Source) {
  std::vector<Cell> Lines;
  for (const std::string &Text :
       {summaryText(Source), spanText(Source), usageText(Source),
        overheadText(Source), scarcityText(Source), samplingText(Source),
        heapSwitchText(Source)})
    if (!Text.empty())
      Lines.emplace_back(Text);
  if (any_of(Source.Processes,
             [](const Process &Own) { return Own.HasFlatCode; }))
    Lines.emplace_back("Light level: counts are exact per function and line, "
                       "estimated per call path.",
                       Style::Faint);
  return Lines;
}

void printHeader(Screen &Out, const View &Shown) {
  const Profile &Source = Shown.profile();
  std::string State = "  (" + stateText(Source) + ")";
  Out.write(elide(printable(commandText(Source)),
                  std::max<size_t>(lessOrZero(Out.Width, State.size()), 12),
                  Out.Width / 4),
            Style::Strong);
  Out.line(State);
  for (const Cell &Line : headerLines(Source))
    Out.paragraph(Line.Text, Line.Look);
  if (Shown.metric() == Metric::Leaked && isHeapLive(Source))
    Out.paragraph("The self and total columns show live bytes, which the "
                  "process has not freed yet.");
  else if (const MetricDescriptor &Own = describe(Shown.metric());
           Own.Id != Metric::Time)
    Out.paragraph(
        ("The self and total columns show " + Own.Summary + ".").str());
  printWarnings(Out, Source.Warnings);
  if (std::string Text = waitingThreadsText(Shown); !Text.empty())
    Out.paragraph(Text + " (--thread=all)", Style::Faint);
}

} // namespace ppprofiler
