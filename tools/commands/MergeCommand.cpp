#include "commands/Command.h"
#include "read/ProfileReader.h"
#include "write/Combine.h"

using namespace llvm;

namespace ppprofiler {
namespace {

struct MergeFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  OutputFlag Output{Sub};
};

} // namespace

static Expected<ExitStatus> runMerge();
static MergeFlags Merge{{"merge", "Combine profiles into one file", runMerge}};

static Expected<ExitStatus> runMerge() {
  Expected<std::vector<Recording>> Files = Merge.Inputs.open();
  if (!Files)
    return Files.takeError();
  ProfileReader Reader;
  for (const Recording &File : *Files)
    Reader.add(File);
  printWarnings(Reader.finish().Warnings);
  return successUnless(writeOutput(Merge.Output, [&](raw_ostream &Out) {
    writeCombined(Out, *Files);
    return Error::success();
  }));
}

} // namespace ppprofiler
