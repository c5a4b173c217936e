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
      cl::desc("List this many functions, not as many as fit the screen")};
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
static ReportFlags Report{{"report", "Say where the time went", runReport}};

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

static Expected<ExitStatus> runReport() {
  return showProfile(Report.Inputs,
                     Report.Format == ReportFormat::Text
                         ? Report.Views.forPeople()
                         : Report.Views.forPrograms(),
                     showReport);
}

} // namespace ppprofiler
