#include "commands/Flags.h"
#include "commands/Output.h"
#include "export/Exports.h"
#include "export/Feedback.h"
#include "format/Inputs.h"
#include "support/Failure.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ppprofiler {
namespace {

enum class ExportFormat {
  Folded,
  Pprof,
  Callgrind,
  Speedscope,
  Chrome,
  LlvmSample,
  SymbolOrder
};

struct ExportFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  FilterFlags Filters{Sub};
  Option<ExportFormat> Format{
      Sub, "format", cl::desc("The format to write"), cl::Required,
      cl::values(
          clEnumValN(ExportFormat::Folded, "folded",
                     "one line per call path, for flamegraph.pl"),
          clEnumValN(ExportFormat::Pprof, "pprof",
                     "for go tool pprof and profile stores"),
          clEnumValN(ExportFormat::Callgrind, "callgrind",
                     "for KCachegrind and callgrind_annotate"),
          clEnumValN(ExportFormat::Speedscope, "speedscope", "for speedscope"),
          clEnumValN(ExportFormat::Chrome, "chrome",
                     "a trace's timeline, for Perfetto"),
          clEnumValN(ExportFormat::LlvmSample, "llvm-sample",
                     "for clang's -fprofile-sample-use"),
          clEnumValN(ExportFormat::SymbolOrder, "symbol-order",
                     "for the linker's --symbol-ordering-file"))};
  ListOption Newer{Sub, "match", cl::value_desc("PROFILE"),
                   cl::desc("llvm-sample: report how much of the export still "
                            "matches this profile of newer source")};
  Option<bool> Short{
      Sub, "short",
      cl::desc("Shorten names and fold the standard library, as report does")};
  ArgumentsFlag WithArguments{Sub};
  Option<bool> Libraries{
      Sub, "libraries",
      cl::desc("folded, speedscope: add frames for library functions")};
  Option<std::string> MinDuration{
      Sub, "min-duration", cl::value_desc("TIME"),
      cl::desc("chrome: leave out calls shorter than this")};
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

/// One file at a time, so that any number of runs take the memory of one.
static Error readFeedback(ArrayRef<std::string> Paths, Feedback &Sum) {
  Reading How;
  How.KeepsCode = true;
  for (const std::string &Path : Paths) {
    Expected<Profile> Source = readProfile(Path, How);
    if (!Source)
      return Source.takeError();
    if (Error Failure = Sum.add(*Source))
      return Failure;
  }
  return Error::success();
}

static Error printMatch(const Feedback &Older) {
  Expected<std::vector<std::string>> Paths = findInputs(Export.Newer);
  if (!Paths)
    return Paths.takeError();
  Feedback Newer;
  if (Error Failure = readFeedback(*Paths, Newer))
    return Failure;
  Feedback::Match Found = Older.matchIn(Newer);
  errs() << formatv("{0:P0} of the work is in functions that the newer profile "
                    "has too, and {1:P0} of the counts are in functions whose "
                    "lines have not moved\n",
                    Found.Functions, Found.Places);
  return Error::success();
}

static Error exportFeedback() {
  ViewOptions Chosen = Export.Filters.forPrograms();
  if (!Chosen.Focus.empty() || !Chosen.Hide.empty() ||
      !Chosen.Threads.empty() || Export.Filters.span().isGiven())
    return failure("this format describes whole runs, and takes no --focus, "
                   "--hide, --thread or span");
  Expected<std::vector<std::string>> Paths = Export.Inputs.paths();
  if (!Paths)
    return Paths.takeError();
  Feedback Sum;
  if (Error Failure = readFeedback(*Paths, Sum))
    return Failure;
  printWarnings(Sum.warnings());
  if (!Export.Newer.empty())
    if (Error Failure = printMatch(Sum))
      return Failure;
  return writeOutput(Export.Output, [&](raw_ostream &Out) -> Error {
    if (Export.Format == ExportFormat::LlvmSample)
      return Sum.writeSampleProfile(Out);
    Sum.writeSymbolOrder(Out);
    return Error::success();
  });
}

static Expected<ExitStatus> runExport() {
  if (!Export.Newer.empty() && Export.Format != ExportFormat::LlvmSample)
    return failure("--match needs --format=llvm-sample");
  if (Export.Libraries && Export.Format != ExportFormat::Folded &&
      Export.Format != ExportFormat::Speedscope)
    return failure("--libraries needs --format=folded or speedscope");
  if (Export.Format == ExportFormat::Chrome)
    return successUnless(exportTimeline());
  if (Export.MinDuration.getNumOccurrences())
    return failure("--min-duration needs --format=chrome");
  if (is_contained({ExportFormat::Pprof, ExportFormat::LlvmSample},
                   Export.Format) &&
      Export.Output == "-" && outs().is_displayed())
    return failure("this format is binary; name a file with -o");
  if (Export.Format == ExportFormat::LlvmSample ||
      Export.Format == ExportFormat::SymbolOrder)
    return successUnless(exportFeedback());
  return successUnless(exportTree());
}

} // namespace ppprofiler
