#include "commands/Flags.h"
#include "commands/Output.h"
#include "export/Exports.h"
#include "support/Failure.h"

using namespace llvm;

namespace ppprofiler {
namespace {

enum class ExportFormat { Folded, Pprof, Callgrind, Speedscope, Chrome };

struct ExportFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  FilterFlags Filters{Sub};
  Option<ExportFormat> Format{
      Sub, "format", cl::desc("The format to write"), cl::Required,
      cl::values(
          clEnumValN(ExportFormat::Folded, "folded",
                     "a line a call path, for flamegraph.pl"),
          clEnumValN(ExportFormat::Pprof, "pprof",
                     "for go tool pprof and profile stores"),
          clEnumValN(ExportFormat::Callgrind, "callgrind",
                     "for KCachegrind and callgrind_annotate"),
          clEnumValN(ExportFormat::Speedscope, "speedscope", "for speedscope"),
          clEnumValN(ExportFormat::Chrome, "chrome",
                     "a trace's timeline, for Perfetto"))};
  Option<bool> Short{
      Sub, "short",
      cl::desc("Shorten names and fold the standard library, as report does")};
  ArgumentsFlag WithArguments{Sub};
  Option<bool> Libraries{
      Sub, "libraries",
      cl::desc("folded, speedscope: add frames for library functions")};
  Option<std::string> MinDuration{Sub, "min-duration", cl::value_desc("TIME"),
                                  cl::desc("chrome: leave out shorter calls")};
  Option<std::string> Output{
      Sub, "o", cl::value_desc("FILE"), cl::init("-"),
      cl::desc("Write here instead of to standard output")};
};

} // namespace

static Expected<ExitStatus> runExport();
static ExportFlags Export{
    {"export", "Write a profile in another tool's format", runExport}};

static ViewOptions exportedRows() {
  ViewOptions Options = Export.Filters.forPrograms();
  Options.RowPerName = Export.Format == ExportFormat::Folded;
  Options.ShortNames = Export.Short;
  if (Export.Short)
    Options.Library = LibraryRows::None;
  return Options;
}

static Error exportTimeline() {
  TimeWindow Window;
  if (Error Failure =
          durationOf(Export.MinDuration).moveInto(Window.MinDurationNs))
    return Failure;
  Expected<Timeline> Source = Export.Inputs.timeline({Detail::NoPaths});
  if (!Source)
    return Source.takeError();
  for (const Process &Subject : Source->Totals.Processes)
    if (Subject.Mode != format::Mode::Trace)
      return failure(Subject.Source +
                     ": holds a call tree, and a timeline needs events; run "
                     "the program again with PPPROFILER_MODE=trace");
  uint64_t RunNs = 0;
  for (const Process &Subject : Source->Totals.Processes)
    RunNs = std::max(RunNs, Subject.Start.ClockNs + Subject.WallNs +
                                Source->Totals.shiftNs(Subject));
  TimeSpan Chosen = Export.Filters.span().within(RunNs);
  if (!Chosen.ns())
    return failure("--to must be later than --from");
  Window.FromNs = Chosen.FromNs;
  Window.ToNs = Chosen.ToNs;
  Export.WithArguments.apply(Source->Totals);
  Expected<View> Shown = View::create(Source->Totals, exportedRows());
  if (!Shown)
    return Shown.takeError();
  printWarnings(Source->Totals.Warnings);
  return writeOutput(Export.Output, [&](raw_ostream &Out) {
    writeChrome(Out, *Source, *Shown, Window);
    return Error::success();
  });
}

static Error writeTree(raw_ostream &Out, const View &Shown) {
  if (Export.Format == ExportFormat::Pprof)
    return writePprof(Out, Shown);
  if (Export.Format == ExportFormat::Callgrind)
    writeCallgrind(Out, Shown);
  else if (Export.Format == ExportFormat::Speedscope)
    writeSpeedscope(Out, Shown, Export.Libraries);
  else
    writeFolded(Out, Shown, Export.Libraries);
  return Error::success();
}

static Error exportTree() {
  Expected<std::vector<std::string>> Paths = Export.Inputs.paths();
  if (!Paths)
    return Paths.takeError();
  bool SumsThreads = Export.Format == ExportFormat::Folded ||
                     Export.Format == ExportFormat::Callgrind;
  Expected<Profile> Source =
      readProfile(*Paths, SumsThreads ? Export.Filters.summedReading()
                                      : Export.Filters.reading());
  if (!Source)
    return Source.takeError();
  Export.WithArguments.apply(*Source);
  Expected<View> Shown = View::create(*Source, exportedRows());
  if (!Shown)
    return Shown.takeError();
  printWarnings(Source->Warnings);
  return writeOutput(Export.Output,
                     [&](raw_ostream &Out) { return writeTree(Out, *Shown); });
}

static Expected<ExitStatus> runExport() {
  if (Export.Libraries && Export.Format != ExportFormat::Folded &&
      Export.Format != ExportFormat::Speedscope)
    return failure("--libraries needs --format=folded or speedscope");
  if (Export.Format == ExportFormat::Chrome)
    return successUnless(exportTimeline());
  if (Export.MinDuration.getNumOccurrences())
    return failure("--min-duration needs --format=chrome");
  if (Export.Format == ExportFormat::Pprof && Export.Output == "-" &&
      outs().is_displayed())
    return failure("pprof's format is binary; name a file with -o");
  return successUnless(exportTree());
}

} // namespace ppprofiler
