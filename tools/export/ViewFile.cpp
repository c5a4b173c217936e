#include "export/ViewFile.h"

#include "analysis/SiteTotals.h"
#include "format/RecordWriter.h"
#include "layout/SummaryRecords.h"
#include "layout/TimeRecords.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace ppprofiler {
namespace {

class ProcessWriter {
public:
  ProcessWriter(RecordWriter &Out, const View &Shown,
                const AbsentMetrics &Absent, const Process &Subject);
  void addThread(size_t Index);

private:
  format::Id functionOf(Label Index);
  format::Id siteOf(SiteId Index, Label Holder);
  format::Id libraryFunctionOf(const LibraryFunction &Inside);
  void addFigures(const CallTree &Tree, NodeId Node, format::Id Id);

  RecordWriter &Out;
  const View &Shown;
  format::Id LastId = 0;
  DenseMap<Label, format::Id> Functions;
  DenseMap<std::pair<SiteId, Label>, format::Id> Sites;
  /// By path.
  StringMap<format::Id> Modules;
  const AbsentMetrics &Absent;
  /// Those that nodes and edges do not hold.
  MetricSet Summarized;
  format::SampleSource Sampler;
  /// It goes into the record of the first thread.
  uint64_t OverheadNs;
};

} // namespace

ProcessWriter::ProcessWriter(RecordWriter &Out, const View &Shown,
                             const AbsentMetrics &Absent,
                             const Process &Subject)
    : Out(Out), Shown(Shown), Absent(Absent),
      Summarized(Subject.Metrics.without(BasicMetrics)),
      Sampler(Subject.Sampler), OverheadNs(Subject.OverheadNs) {
  format::ProcessRecord Record{};
  Record.Pid = Subject.Pid;
  Record.RankPlusOne = Subject.Rank ? *Subject.Rank + 1 : 0;
  Record.RecordingMode = format::Mode::Profile;
  Record.End = Subject.End;
  Record.Losses = Subject.Losses;
  Record.StartUnixNs = Subject.Start.UnixNs;
  Record.StartNs = Subject.Start.ClockNs;
  Record.EndNs = Record.StartNs + Subject.WallNs;
  Record.CpuNs = Subject.CpuNs;
  Record.MinDurationNs = Subject.MinDurationNs;
  Record.Flags = Subject.SystemNs ? format::ProcessHasSystemTime : 0U;
  if (Subject.IsSpan)
    Record.Flags |= format::ProcessIsSpan;
  if (Subject.LacksThreadLinks)
    Record.Flags |= format::ProcessLacksThreadLinks;
  if (Subject.CountsBranches)
    Record.Flags |= format::ProcessCountsBranches;
  Record.SystemNs = Subject.SystemNs.value_or(0);
  Record.PeakResidentBytes = Subject.PeakResidentBytes.value_or(0);
  std::string Command;
  for (const std::string &Argument : Subject.Command)
    Command += Argument + '\0';
  Out.addProcess(Record, Subject.Host, Command);
  for (Metric Which : Subject.Metrics)
    Out.add(format::Tag::Figure,
            format::FigureRecord{{}, 0, static_cast<uint32_t>(Which), 0, 0, 0});
  format::TimeRecord AllSamples{};
  AllSamples.Samples = std::min<uint64_t>(Subject.Samples, UINT32_MAX);
  Out.add(format::Tag::Time, AllSamples);

  for (const Module &Loaded : Subject.Modules) {
    format::ModuleRecord Own{};
    std::string Tail;
    Own.Self = Modules[Loaded.Path] = ++LastId;
    if (Loaded.IsOfOtherVersion)
      Own.Flags = format::ModuleOfOtherVersion;
    Own.Path = RecordWriter::append(Tail, Own, Loaded.Path);
    Own.BuildId = RecordWriter::append(Tail, Own, fromHex(Loaded.BuildId));
    Out.add(format::Tag::Module, Own, Tail);
  }
}

format::Id ProcessWriter::functionOf(Label Index) {
  format::Id &Known = Functions[Index];
  if (Known)
    return Known;
  const Row &Own = Shown.rows()[Index];
  const Function &Source = *Own.Source;
  // A class or a file has only a name, as a region does.
  bool IsName = Source.IsRegion || Source.Symbol.empty();
  format::FunctionRecord Record{};
  Record.Self = Known = ++LastId;
  Record.Unit = Source.Unit;
  Record.Line = Source.Line;
  Record.Flags = IsName ? format::FunctionRegion : 0U;
  if (!Absent(Own).empty())
    Record.Flags |= format::FunctionWithoutCounts;
  Out.addFunction(Record, IsName ? Own.Name : Source.Symbol, Source.File);
  return Known;
}

format::Id ProcessWriter::libraryFunctionOf(const LibraryFunction &Inside) {
  format::LibraryFunctionRecord Record{};
  Record.Self = ++LastId;
  Record.Module = Inside.Module.empty() ? 0 : Modules.lookup(Inside.Module);
  Record.Address = Inside.Address;
  std::string Tail;
  Record.Symbol = RecordWriter::append(Tail, Record, Inside.Symbol);
  Out.add(format::Tag::LibraryFunction, Record, Tail);
  return Record.Self;
}

/// 0 for a call of a function that is folded away.
format::Id ProcessWriter::siteOf(SiteId Index, Label Holder) {
  const Site &Own = Shown.profile().Sites[Index];
  bool IsCall = Own.Kind == SiteKind::Call;
  if (IsCall && Shown.rowOf(Own.Callee) == NoLabel)
    return 0;
  format::Id &Known = Sites[{Index, Holder}];
  if (Known)
    return Known;
  format::SpotRecord Grown{};
  Grown.Library = Own.Inside ? libraryFunctionOf(*Own.Inside) : 0;
  format::SiteRecord &Record = Grown.Site;
  Record.Function = functionOf(Holder);
  Record.Callee = IsCall ? functionOf(Shown.rowOf(Own.Callee)) : 0;
  Record.Self = Known = ++LastId;
  Record.Kind = static_cast<uint32_t>(Own.Kind);
  Record.Line = Own.Line;
  Record.Flags = Own.Flags;
  std::string Tail;
  Record.File = RecordWriter::append(Tail, Grown, Own.File);
  Record.Symbol = RecordWriter::append(Tail, Grown, Own.Symbol);
  Out.add(format::Tag::Site, Grown, Tail);
  return Known;
}

void ProcessWriter::addFigures(const CallTree &Tree, NodeId Node,
                               format::Id Id) {
  const CallNode &Own = Tree.Nodes[Node];
  auto RecordOf = [&](Metric Which, uint64_t Value) {
    format::FigureRecord Record{};
    Record.Node = Id;
    Record.Metric = static_cast<uint32_t>(Which);
    Record.Value = Value;
    if (Own.SelfSampled.contains(Which))
      Record.Flags |= format::FigureSelfSampled;
    if (Own.TotalSampled.contains(Which))
      Record.Flags |= format::FigureTotalSampled;
    return Record;
  };
  for (Metric Which : Summarized)
    if (format::FigureRecord Record = RecordOf(Which, Tree.self(Which, Node));
        Record.Value || Record.Flags)
      Out.add(format::Tag::Figure, Record);
  if (format::FigureRecord Record = RecordOf(Metric::Time, 0);
      Record.Flags || Own.Chance.PeriodNs)
    Out.add(format::Tag::Figure,
            format::TimeFigureRecord{Record, Own.Chance.Variance,
                                     Own.Chance.PeriodNs});
}

void ProcessWriter::addThread(size_t Index) {
  const Thread &Running = Shown.profile().Threads[Index];
  format::ThreadRecord Record{};
  Record.Self = ++LastId;
  Record.Tid = Running.Tid;
  Record.Count = Running.Count;
  Record.Flags =
      format::ThreadEnded | (Running.IsMain ? format::ThreadMain : 0U);
  Record.CpuNs = Running.CpuNs;
  if (Running.Away) {
    Record.Flags |= format::ThreadSettled;
    Record.RunnableNs = Running.Away->RunnableNs;
    Record.IdleNs = Record.RunnableNs + Running.Away->BlockedNs;
  }
  Record.Source = Sampler;
  Record.OverheadNs = std::exchange(OverheadNs, 0);
  Running.Name.copy(Record.Name, sizeof Record.Name);
  Out.add(format::Tag::Thread, Record);

  CallTree Tree = Shown.treeOf(Index);
  std::vector<uint64_t> FromElsewhere = Tree.crossCallsInto();
  std::vector<format::Id> Ids(Tree.size());
  for (NodeId Place = 1; Place < Tree.size(); ++Place) {
    const CallNode &Node = Tree.Nodes[Place];
    format::NodeRecord Own{};
    Own.Function = functionOf(Node.Callee);
    Own.Self = Ids[Place] = ++LastId;
    Own.Thread = Record.Self;
    Own.Parent = Ids[Node.Parent];
    // The node's figures say whether its time is an estimate.
    Own.TimedCalls = Tree.calls(Place);
    Own.RegionNs = Tree.self(Metric::Time, Place);
    Own.LongestNs = Node.LongestNs;
    Out.add(format::Tag::Node, Own);
    addFigures(Tree, Place, Own.Self);
    Out.add(format::Tag::Edge,
            format::EdgeRecord{
                {},
                Own.Parent,
                Own.Self,
                lessOrZero(Tree.calls(Place), FromElsewhere[Place])});
  }
  for (const CrossCall &Call : Tree.CrossCalls)
    Out.add(
        format::Tag::Edge,
        format::EdgeRecord{{}, Ids[Call.Caller], Ids[Call.Callee], Call.Calls});
  for (const auto &[Node, Place, Own, Through] : Tree.Sites)
    if (format::Id Known = siteOf(Place, Tree.Nodes[Node].Callee))
      Out.add(
          format::Tag::SiteCount,
          format::SiteCountRecord{
              {}, Ids[Node], Known, Own.Count, Own.Bytes, Own.Work, Own.Ns});
  for (const auto &[Node, Place, Own, Through] : Tree.Spots)
    if (Own.hasTime())
      Out.add(format::Tag::SiteCount,
              format::SpotTimeRecord{{{},
                                      Ids[Node],
                                      siteOf(Place, Tree.Nodes[Node].Callee),
                                      0,
                                      0,
                                      0,
                                      Own.Ns},
                                     Own.WaitNs,
                                     Own.SystemNs,
                                     Own.Faults,
                                     Own.Chance.Variance,
                                     Own.Chance.PeriodNs});
}

std::string fileOfView(const View &Shown) {
  const Profile &Source = Shown.profile();
  RecordWriter Out;
  AbsentMetrics Absent(Source);
  for (ArrayRef<size_t> Rest = Shown.threads(); !Rest.empty();) {
    uint32_t Owner = Source.Threads[Rest.front()].Owner;
    ProcessWriter Writer(Out, Shown, Absent, Source.Processes[Owner]);
    for (; !Rest.empty() && Source.Threads[Rest.front()].Owner == Owner;
         Rest = Rest.drop_front())
      Writer.addThread(Rest.front());
  }
  return Out.finish();
}

} // namespace ppprofiler
