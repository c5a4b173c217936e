#include "analysis/Spread.h"
#include "commands/Flags.h"
#include "commands/Output.h"
#include "export/Exports.h"

using namespace llvm;

namespace ppprofiler {
namespace {

enum class ReportFormat { Text, Json, Csv };

struct ReportFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  ViewFlags Views{Sub, 0};
  SortFlag Sort{Sub, SortKey::Self};
  Option<unsigned> Limit{
      Sub, "limit", cl::value_desc("N"),
      cl::desc("List N functions (default: as many as fit the screen)")};
  Option<MemberKind> By{
      Sub, "by",
      cl::desc("Show each function's minimum, mean and maximum across:"),
      cl::values(clEnumValN(MemberKind::Thread, "thread", "threads"),
                 clEnumValN(MemberKind::Process, "process", "processes"),
                 clEnumValN(MemberKind::Rank, "rank",
                            "the ranks of an MPI or Slurm job"),
                 clEnumValN(MemberKind::Host, "host", "hosts"))};
  Option<ReportFormat> Format{
      Sub, "format", cl::desc("The format to print"),
      cl::init(ReportFormat::Text),
      cl::values(clEnumValN(ReportFormat::Text, "text", "one screen (default)"),
                 clEnumValN(ReportFormat::Json, "json", "every function"),
                 clEnumValN(ReportFormat::Csv, "csv",
                            "every function, for spreadsheets"))};
};

} // namespace

static Expected<ExitStatus> runReport();
static ReportFlags Report{
    {"report", "Show where the time went: hot call paths, functions and loops",
     runReport}};

static Error showReport(const View &Shown) {
  if (Report.Format == ReportFormat::Json) {
    writeReportJson(outs(), Shown, Report.Sort, Report.Views.MinPercent);
  } else if (Report.Format == ReportFormat::Csv) {
    printWarnings(Shown.profile().Warnings);
    writeReportCsv(outs(), Shown, Report.Sort, Report.Views.MinPercent);
  } else {
    Screen Out = Report.Views.screen();
    ListOptions Options = Report.Views.listing(Report.Sort, Report.Inputs);
    Options.MostRows = Report.Limit;
    printReport(Out, Shown, Options);
  }
  return Error::success();
}

static Error showSpread(const View &Shown) {
  Expected<Spread> Across =
      spreadOver(Shown, Report.By, Report.Sort, Report.Views.MinPercent);
  if (!Across)
    return Across.takeError();
  if (Report.Format == ReportFormat::Json) {
    writeSpreadJson(outs(), Shown, *Across);
  } else if (Report.Format == ReportFormat::Csv) {
    printWarnings(Shown.profile().Warnings);
    writeSpreadCsv(outs(), Shown, *Across);
  } else {
    Screen Out = Report.Views.screen();
    printSpread(Out, Shown, *Across, {Report.Sort, 0, Report.Limit, {}});
  }
  return Error::success();
}

static Expected<ExitStatus> runReport() {
  ViewOptions Options = Report.Format == ReportFormat::Text
                            ? Report.Views.forPeople()
                            : Report.Views.forPrograms();
  if (!Report.By.getNumOccurrences())
    return showProfile(Report.Inputs, Options, showReport,
                       Report.Views.summedReading());
  // One that only waited is the other end of an imbalance.
  Options.SkipWaitingThreads = false;
  return showProfile(Report.Inputs, Options, showSpread,
                     Report.Views.reading());
}

} // namespace ppprofiler
