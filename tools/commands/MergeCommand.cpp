#include "commands/Flags.h"
#include "commands/Output.h"
#include "estimate/ProfileReader.h"
#include "export/ViewFile.h"
#include "format/Combine.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace ppprofiler {
namespace {

struct MergeFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  FilterFlags Filters{Sub};
  OutputFlag Output{Sub};
};

} // namespace

static Expected<ExitStatus> runMerge();
static MergeFlags Merge{{"merge", "Combine profiles into one file", runMerge}};

static Expected<ExitStatus> runMerge() {
  Expected<std::vector<std::string>> Paths = Merge.Inputs.paths();
  if (!Paths)
    return Paths.takeError();
  // What an earlier merge of a directory left there would count twice.
  auto IsOldOutput = [](const std::string &Path) {
    return !is_contained(Merge.Inputs.Arguments, Path) &&
           sys::fs::equivalent(Path, Merge.Output);
  };
  if (Paths->size() > 1)
    erase_if(*Paths, IsOldOutput);
  Expected<std::vector<Recording>> Files = Recording::openAll(*Paths);
  if (!Files)
    return Files.takeError();
  ProfileReader Reader(Merge.Filters.reading());
  if (Error Failure = Reader.addRun(*Files).takeError())
    return Failure;
  Profile Whole = Reader.finish();
  ViewOptions Options = Merge.Filters.forPrograms();
  Expected<View> Shown = View::create(Whole, Options);
  if (!Shown)
    return Shown.takeError();
  printWarnings(Whole.Warnings);
  bool KeepsAll = Options.Focus.empty() && Options.Hide.empty() &&
                  Options.Threads.empty() && !Merge.Filters.Stitch &&
                  !Merge.Filters.span().isGiven() &&
                  Options.Group == Grouping::Function;
  auto Write = [&](raw_ostream &Out) {
    if (KeepsAll || Shown->threads().empty())
      writeCombined(Out, *Files);
    else
      Out << fileOfView(*Shown);
    return Error::success();
  };
  return successUnless(writeOutput(Merge.Output, Write, Readers::Owner));
}

} // namespace ppprofiler
