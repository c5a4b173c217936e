#include "commands/Flags.h"

using namespace llvm;

namespace ppprofiler {
namespace {

struct CallersFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  ViewFlags Views{Sub, 0};
  SortFlag Sort{Sub, SortKey::Total};
  SubjectFlag Subject{Sub};
  LimitFlag Limit{Sub, 3,
                  "Show at most N functions if several match (default: 3)"};
};

} // namespace

static Expected<ExitStatus> runCallers();
static CallersFlags Callers{
    {"callers", "Show who calls a function, and what it calls", runCallers}};

static Expected<ExitStatus> runCallers() {
  if (Error Failure = Callers.Subject.check())
    return Failure;
  ViewOptions Options = Callers.Views.forPeople();
  Options.Subject = Callers.Subject;
  Options.SubjectMayBeLibrary = true;
  return showProfile(
      Callers.Inputs, Options,
      [](const View &Shown) {
        Screen Out = Callers.Views.screen();
        ListOptions Listing =
            Callers.Views.listing(Callers.Sort, Callers.Inputs);
        Listing.MostRows = Callers.Limit;
        printCallers(Out, Shown, Listing);
        return Error::success();
      },
      Callers.Views.summedReading());
}

} // namespace ppprofiler
