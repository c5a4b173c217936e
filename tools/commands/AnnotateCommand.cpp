#include "analysis/SourceFinder.h"
#include "commands/Flags.h"
#include "support/Failure.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace ppprofiler {
namespace {

struct AnnotateFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  ViewFlags Views{Sub, 0};
  SubjectFlag Subject{Sub};
  LimitFlag Limit{Sub, 3, "Show this many of the functions that have the name"};
  ListOption Directories{Sub, "source", cl::value_desc("DIR"),
                         cl::desc("Look for the source in this tree")};
  Option<bool> IsTrusted{
      Sub, "trust-source",
      cl::desc("Show source that is newer than the program")};
};

} // namespace

static Expected<ExitStatus> runAnnotate();
static AnnotateFlags Annotate{
    {"annotate", "Show a function's source with counts by line", runAnnotate}};

static Error show(const View &Shown) {
  if (Error Failure = Shown.profile().require(Metric::Work))
    return Failure;
  SourceFinder Sources(Shown.profile(), Annotate.Directories,
                       Annotate.IsTrusted);
  Screen Out = Annotate.Views.screen();
  printAnnotated(Out, Shown, Sources, {SortKey::Total, 0, Annotate.Limit, {}});
  return Error::success();
}

static Expected<ExitStatus> runAnnotate() {
  if (Error Failure = Annotate.Subject.check())
    return Failure;
  if (Annotate.Views.Group != Grouping::Function)
    return failure("annotate shows functions, and takes no --group");
  for (const std::string &Directory : Annotate.Directories)
    if (!sys::fs::is_directory(Directory))
      return failure("--source: " + Directory + " is not a directory");
  ViewOptions Options = Annotate.Views.forPeople();
  Options.Subject = Annotate.Subject;
  Reading How = Annotate.Views.summedReading();
  How.KeepsAddresses = true;
  return showProfile(Annotate.Inputs, Options, show, How);
}

} // namespace ppprofiler
