#include "commands/Flags.h"

using namespace llvm;

namespace ppprofiler {
namespace {

struct TreeFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  ViewFlags Views{Sub, 1};
  SortFlag Sort{Sub, SortKey::Total};
};

} // namespace

static Expected<ExitStatus> runTree();
static TreeFlags Paths{{"tree", "Show the call tree", runTree}};

static Expected<ExitStatus> runTree() {
  return showProfile(
      Paths.Inputs, Paths.Views.forPeople(),
      [](const View &Shown) {
        Screen Out = Paths.Views.screen();
        printTree(Out, Shown, Paths.Views.listing(Paths.Sort, Paths.Inputs));
        return Error::success();
      },
      Paths.Views.summedReading());
}

} // namespace ppprofiler
