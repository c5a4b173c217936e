#include "commands/Flags.h"
#include "format/Inputs.h"
#include "views/RunList.h"

using namespace llvm;

namespace ppprofiler {
namespace {

struct ListFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  Option<bool> Expand{Sub, "expand",
                      cl::desc("Show every file of a run, with its full name")};
};

} // namespace

static Expected<ExitStatus> runList();
static ListFlags List{{"list",
                       "List the runs that have left profiles, the newest last",
                       runList}};

static Expected<ExitStatus> runList() {
  Expected<std::vector<ProfileFile>> Files =
      findProfiles(List.Inputs.Arguments);
  if (!Files)
    return Files.takeError();
  Screen Out = Screen::standardOutput();
  Out.FitsNames = !List.Expand;
  if (Files->empty())
    Out.line("No profiles.");
  else
    printRuns(Out, groupIntoRuns(std::move(*Files)), List.Expand);
  return ExitStatus::Success;
}

} // namespace ppprofiler
