#include "commands/Flags.h"
#include "commands/Output.h"
#include "format/Combine.h"
#include "support/Text.h"

using namespace llvm;

namespace ppprofiler {
namespace {

struct SnapshotFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  OutputFlag Output{Sub};
};

} // namespace

static Expected<ExitStatus> runSnapshot();
static SnapshotFlags Snapshot{
    {"snapshot", "Save the profile of a running process as it is now",
     runSnapshot}};

static Expected<ExitStatus> runSnapshot() {
  Expected<std::vector<Recording>> Files = Snapshot.Inputs.open();
  if (!Files)
    return Files.takeError();
  if (none_of(*Files, [](const Recording &File) { return File.isLive(); }))
    errs() << "note: " << printable(Files->front().path())
           << ": its process has ended, so this is a compact copy of its final "
              "profile\n";
  auto Write = [&](raw_ostream &Out) {
    writeCombined(Out, *Files);
    return Error::success();
  };
  return successUnless(writeOutput(Snapshot.Output, Write, Readers::Owner));
}

} // namespace ppprofiler
