#include "commands/Command.h"
#include "export/Exports.h"

using namespace llvm;

namespace ppprofiler {
namespace {

enum class ReportFormat { Json, Csv };

struct ReportFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  ViewFlags Views{Sub, 0};
  SortFlag Sort{Sub, SortKey::Self};
  Option<ReportFormat> Format{
      Sub, "format", cl::desc("The format to print"),
      cl::init(ReportFormat::Json),
      cl::values(clEnumValN(ReportFormat::Json, "json", "every function"),
                 clEnumValN(ReportFormat::Csv, "csv",
                            "every function, for spreadsheets"))};
};

} // namespace

static Expected<ExitStatus> runReport();
static ReportFlags Report{{"report", "Say where the time went", runReport}};

static Expected<ExitStatus> runReport() {
  if (Error Failure = Report.Views.check())
    return Failure;
  Expected<Profile> Source = Report.Inputs.read();
  if (!Source)
    return Source.takeError();
  Expected<View> Shown = View::create(*Source, Report.Views.forPrograms());
  if (!Shown)
    return Shown.takeError();
  if (Report.Format == ReportFormat::Json) {
    writeReportJson(outs(), *Shown, Report.Sort, Report.Views.MinPercent);
  } else {
    printWarnings(Source->Warnings);
    writeReportCsv(outs(), *Shown, Report.Sort, Report.Views.MinPercent);
  }
  return ExitStatus::Success;
}

} // namespace ppprofiler
