// A row for each function, as JSON and as CSV, and one for each line as JSON.

#include "export/Exports.h"

#include "analysis/Lines.h"
#include "analysis/Spread.h"
#include "export/SiteLists.h"
#include "support/Text.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace ppprofiler {

static void forEachRow(const View &Shown, SortKey Key, double MinPercent,
                       function_ref<void(const Row &, const Totals &)> Write) {
  CallTree Tree = Shown.tree();
  std::vector<Totals> Figures = totalsByLabel(Tree, Shown.rows().size());
  uint64_t Least = percentOf(MinPercent, Tree.sum(Shown.metric()));
  for (Label Index : rankRows(Shown, Figures, Key, Least))
    Write(Shown.rows()[Index], Figures[Index]);
}

/// Calls Write with the name and the value of each field of these metrics.
static void forEachField(MetricSet Metrics, const Totals &Figures,
                         function_ref<void(StringRef, uint64_t)> Write) {
  for (Metric Which : Metrics) {
    Write(describe(Which).SelfField, Figures.self(Which));
    if (describe(Which).hasTotal())
      Write(describe(Which).TotalField, Figures.total(Which));
  }
}

StringRef endingName(const Process &Subject) {
  switch (Subject.End) {
  case format::Ending::Exit:
    return "exit";
  case format::Ending::ImmediateExit:
    return "_exit";
  case format::Ending::Abort:
    return "abort";
  case format::Ending::Exec:
    return "exec";
  case format::Ending::Snapshot:
    return Subject.IsRunning ? "running" : "snapshot";
  case format::Ending::Unknown:
    break;
  }
  return "unknown";
}

static StringRef samplerName(format::SampleSource Source) {
  switch (Source) {
  case format::SampleSource::None:
    return "none";
  case format::SampleSource::PerfEvents:
    return "perf_events";
  case format::SampleSource::Timer:
    return "timer";
  case format::SampleSource::Suspension:
    return "suspension";
  }
  return "unknown";
}

static void writeIdentity(json::OStream &Json, const Row &Subject) {
  Json.attribute("name", validUtf8(Subject.Name));
  Json.attribute("symbol", validUtf8(Subject.Source->Symbol));
  Json.attribute("file", validUtf8(Subject.Source->File));
  Json.attribute("line", Subject.Source->Line);
}

static void writeWarnings(json::OStream &Json, const Profile &Source) {
  Json.attributeArray("warnings", [&] {
    for (const std::string &Warning : Source.Warnings)
      Json.value(validUtf8(Warning));
  });
}

static void writeProcess(json::OStream &Json, const Process &Subject,
                         ArrayRef<Thread> Threads) {
  Json.attribute("file", validUtf8(Subject.Source));
  Json.attributeArray("command", [&] {
    for (const std::string &Argument : Subject.Command)
      Json.value(validUtf8(Argument));
  });
  Json.attribute("host", validUtf8(Subject.Host));
  Json.attribute("pid", Subject.Pid);
  if (Subject.Rank)
    Json.attribute("rank", *Subject.Rank);
  Json.attribute("mode",
                 Subject.Mode == format::Mode::Trace ? "trace" : "profile");
  Json.attribute("ending", endingName(Subject));
  Json.attribute("start_unix_ns", Subject.Start.UnixNs);
  if (Subject.SpanFromNs)
    Json.attribute("span_from_ns", *Subject.SpanFromNs);
  if (Subject.HeapOnNs)
    Json.attribute("heap_on_ns", *Subject.HeapOnNs);
  if (Subject.HeapOffNs)
    Json.attribute("heap_off_ns", *Subject.HeapOffNs);
  Json.attribute("wall_ns", Subject.WallNs);
  Json.attribute("cpu_ns", Subject.CpuNs);
  if (Subject.SystemNs)
    Json.attribute("system_ns", *Subject.SystemNs);
  if (Subject.PeakResidentBytes)
    Json.attribute("peak_rss_bytes", *Subject.PeakResidentBytes);
  Json.attribute("overhead_ns", Subject.OverheadNs);
  Json.attribute("samples", Subject.Samples);
  Json.attribute("sampler", samplerName(Subject.Sampler));
  Json.attributeArray("modules", [&] {
    for (const Module &Loaded : Subject.Modules)
      Json.object([&] {
        Json.attribute("path", validUtf8(Loaded.Path));
        Json.attribute("build_id", Loaded.BuildId);
      });
  });
  Json.attributeArray("threads", [&] {
    for (const Thread &Running : Threads)
      Json.object([&] {
        Json.attribute("tid", Running.Tid);
        Json.attribute("name", validUtf8(Running.Name));
        Json.attribute("count", Running.Count);
        Json.attribute("cpu_ns", Running.CpuNs);
        Json.attribute("total_ns", Running.totalNs());
        if (Running.Away) {
          Json.attribute("runnable_ns", Running.Away->RunnableNs);
          Json.attribute("blocked_ns", Running.Away->BlockedNs);
        }
      });
  });
}

void writeReportJson(raw_ostream &Out, const View &Shown, SortKey Key,
                     double MinPercent) {
  const Profile &Source = Shown.profile();
  json::OStream Json(Out, /*IndentSize=*/1);
  MetricSet Metrics = Source.metrics();
  AbsentMetrics Absent(Source);
  auto WriteRow = [&](const Row &Subject, const Totals &Figures) {
    Json.object([&] {
      writeIdentity(Json, Subject);
      forEachField(Metrics.without(Absent(Subject)), Figures,
                   [&](StringRef Field, uint64_t Value) {
                     Json.attribute(Field, Value);
                   });
      if (Metrics.contains(Metric::Calls))
        Json.attribute("longest_ns", Figures.LongestNs);
      Json.attribute("sampled", Figures.isSampled(Metric::Time));
      // The summaries of format 2 have estimates without margins.
      if (uint64_t ErrorNs = Figures.SelfChance.errorNs();
          ErrorNs || !Figures.SelfSampled.contains(Metric::Time))
        Json.attribute("self_error_ns", ErrorNs);
    });
  };
  Json.object([&] {
    Json.attribute("version", JsonVersion);
    Json.attributeArray("functions",
                        [&] { forEachRow(Shown, Key, MinPercent, WriteRow); });
    if (Metrics.contains(Metric::Work))
      writeSiteLists(Json, Shown);
    writeLibraryFunctions(Json, Shown);
    Json.attributeArray("processes", [&] {
      ArrayRef<Thread> Rest = Source.Threads;
      for (size_t Index = 0; Index < Source.Processes.size(); ++Index) {
        ArrayRef<Thread> Own = Rest.take_while(
            [&](const Thread &Running) { return Running.Owner == Index; });
        Rest = Rest.drop_front(Own.size());
        Json.object([&] { writeProcess(Json, Source.Processes[Index], Own); });
      }
    });
    writeWarnings(Json, Source);
  });
  Out << '\n';
}

static void writeLine(json::OStream &Json, MetricSet Metrics, SourceLine At,
                      const LineTotals &Line) {
  Json.attribute("file", validUtf8(At.File));
  Json.attribute("line", At.Number);
  if (Line.Runs)
    Json.attribute("runs", *Line.Runs);
  Totals Figures;
  for (Metric Which : Metrics.without({Metric::Calls}))
    Figures.Amounts.edit(Which) = {Line.Self[Which], Line.total(Which)};
  for (const EdgeTotals &Edge : Line.Edges)
    Figures.Amounts.edit(Metric::Calls).Self += Edge.Calls;
  forEachField(Metrics, Figures, [&](StringRef Field, uint64_t Value) {
    Json.attribute(Field, Value);
  });
  if (!Line.Spots.empty())
    Json.attribute("self_error_ns", Line.Seen.Chance.errorNs());
}

void writeLinesJson(raw_ostream &Out, const View &Shown) {
  LineTable Table(Shown, Shown.tree());
  AbsentMetrics Absent(Shown.profile());
  json::OStream Json(Out, /*IndentSize=*/1);
  auto WriteLinesOf = [&](Label Index) {
    const Row &Subject = Shown.rows()[Index];
    MetricSet Metrics = Shown.profile().metrics().without(Absent(Subject));
    for (const auto &Entry : Table.linesOf(Index))
      Json.object([&] {
        Json.attribute("function", validUtf8(Subject.Source->Symbol));
        writeLine(Json, Metrics, Entry.first, Entry.second);
      });
  };
  Json.object([&] {
    Json.attribute("version", JsonVersion);
    Json.attributeArray("lines", [&] {
      for (Label Index : Shown.subjectRows())
        if (!Table.figuresOf(Index).isEmpty(Shown.metric()))
          WriteLinesOf(Index);
    });
    writeWarnings(Json, Shown.profile());
  });
  Out << '\n';
}

static void writeCsvText(raw_ostream &Out, StringRef Text) {
  Out << '"';
  // A spreadsheet would run such a cell as a formula.
  if (StringRef Start = Text.ltrim().take_front();
      Start.find_first_of("=+-@") == 0)
    Out << '\'';
  for (char C : printable(Text))
    Out << (C == '"' ? StringRef("\"\"") : StringRef(&C, 1));
  Out << '"';
}

static void writeIdentity(raw_ostream &Out, const Row &Subject) {
  for (const std::string *Text :
       {&Subject.Name, &Subject.Source->Symbol, &Subject.Source->File}) {
    writeCsvText(Out, *Text);
    Out << ',';
  }
  Out << Subject.Source->Line;
}

void writeReportCsv(raw_ostream &Out, const View &Shown, SortKey Key,
                    double MinPercent) {
  // The columns that every profile has keep their places.
  MetricSet Others = Shown.profile().metrics().without(BasicMetrics);
  Out << "name,symbol,file,line,calls,self_ns,total_ns,longest_ns,sampled";
  forEachField(Others, {},
               [&](StringRef Field, uint64_t) { Out << ',' << Field; });
  Out << '\n';
  AbsentMetrics Absent(Shown.profile());
  bool HasCounts = Shown.profile().hasCounts();
  auto WriteValue = [&](StringRef, uint64_t Value) { Out << ',' << Value; };
  forEachRow(
      Shown, Key, MinPercent, [&](const Row &Subject, const Totals &Figures) {
        writeIdentity(Out, Subject);
        if (HasCounts)
          forEachField({Metric::Calls}, Figures, WriteValue);
        else
          Out << ',';
        forEachField({Metric::Time}, Figures, WriteValue);
        Out << ',' << (HasCounts ? std::to_string(Figures.LongestNs) : "")
            << ',' << (Figures.isSampled(Metric::Time) ? "true" : "false");
        for (Metric Which : Others)
          if (Absent(Subject).contains(Which))
            Out << (describe(Which).hasTotal() ? ",," : ",");
          else
            forEachField({Which}, Figures, WriteValue);
        Out << '\n';
      });
}

void writeSpreadJson(raw_ostream &Out, const View &Shown,
                     const Spread &Across) {
  json::OStream Json(Out, /*IndentSize=*/1);
  Json.object([&] {
    Json.attribute("version", JsonVersion);
    Json.attribute("by", nounOf(Across.Kind));
    Json.attribute("members", Across.Members.size());
    Json.attribute("metric", describe(Across.Measure).Name);
    Json.attribute("figure", Across.IsTotal ? "total" : "self");
    Json.attributeArray("functions", [&] {
      for (const FunctionSpread &Own : Across.Functions)
        Json.object([&] {
          writeIdentity(Json, Shown.rows()[Own.Row]);
          Json.attribute("members", Own.Members);
          Json.attribute("least", Own.Least);
          Json.attribute("mean", Own.mean());
          Json.attribute("most", Own.Most);
          Json.attribute("sampled", Own.Sampled.contains(Across.Measure));
          Json.attribute("straggler", validUtf8(Across.Members[Own.Straggler]));
        });
    });
    writeWarnings(Json, Shown.profile());
  });
  Out << '\n';
}

void writeSpreadCsv(raw_ostream &Out, const View &Shown, const Spread &Across) {
  Out << "name,symbol,file,line,members,least,mean,most,sampled,straggler\n";
  for (const FunctionSpread &Own : Across.Functions) {
    writeIdentity(Out, Shown.rows()[Own.Row]);
    Out << ',' << Own.Members << ',' << Own.Least << ',' << Own.mean() << ','
        << Own.Most
        << (Own.Sampled.contains(Across.Measure) ? ",true," : ",false,");
    writeCsvText(Out, Across.Members[Own.Straggler]);
    Out << '\n';
  }
}

} // namespace ppprofiler
