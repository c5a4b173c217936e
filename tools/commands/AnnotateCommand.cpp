#include "analysis/SourceFinder.h"
#include "commands/Flags.h"
#include "export/Exports.h"
#include "support/Failure.h"

using namespace llvm;

namespace ppprofiler {
namespace {

enum class AnnotateFormat { Text, Json };

struct AnnotateFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  ViewFlags Views{Sub, 0};
  SubjectFlag Subject{Sub};
  LimitFlag Limit{Sub, 3,
                  "Show at most N functions if several match (default: 3)"};
  ListOption Directories{
      Sub, "source", cl::value_desc("DIR"),
      cl::desc("Look for source files under this directory")};
  Option<bool> IsTrusted{
      Sub, "trust-source",
      cl::desc("Show a source file even if it is newer than the program")};
  Option<AnnotateFormat> Format{
      Sub, "format", cl::desc("The format to print"),
      cl::init(AnnotateFormat::Text),
      cl::values(clEnumValN(AnnotateFormat::Text, "text",
                            "the source with its figures (default)"),
                 clEnumValN(AnnotateFormat::Json, "json",
                            "the figures of each line"))};
};

} // namespace

static Expected<ExitStatus> runAnnotate();
static AnnotateFlags Annotate{
    {"annotate", "Show a function's source with time and counts by line",
     runAnnotate}};

static Error show(const View &Shown) {
  const Profile &Source = Shown.profile();
  if (Source.hasCounts())
    if (Error Failure = Source.require(Metric::Work))
      return Failure;
  if (Annotate.Format == AnnotateFormat::Json) {
    writeLinesJson(outs(), Shown);
    return Error::success();
  }
  Expected<SourceFinder> Sources = SourceFinder::create(
      Source, {Annotate.Directories, /*IsConfined=*/false,
               Annotate.IsTrusted ? 0 : builtUnixNs(Source)});
  if (!Sources)
    return Sources.takeError();
  Screen Out = Annotate.Views.screen();
  printAnnotated(Out, Shown, *Sources, {SortKey::Total, 0, Annotate.Limit, {}});
  return Error::success();
}

static Expected<ExitStatus> runAnnotate() {
  if (Error Failure = Annotate.Subject.check())
    return Failure;
  if (Annotate.Views.Group != Grouping::Function)
    return failure("annotate shows functions, and takes no --group");
  ViewOptions Options = Annotate.Views.forPeople();
  Options.Subject = Annotate.Subject;
  Reading How = Annotate.Views.summedReading();
  How.KeepsAddresses = How.KeepsLines = true;
  return showProfile(Annotate.Inputs, Options, show, How);
}

} // namespace ppprofiler
