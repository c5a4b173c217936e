#include "commands/Flags.h"
#include "commands/Output.h"
#include "html/Page.h"

using namespace llvm;

namespace ppprofiler {
namespace {

struct HtmlFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  SideFlags Sides{Sub};
  ViewFlags Views{Sub, 0};
  OutputFlag Output{Sub};
};

} // namespace

static Expected<ExitStatus> runHtml();
static HtmlFlags Html{
    {"html", "Write a flame graph and tables as one page", runHtml}};

static Error savePage(const View &Shown, const Runs *Compared) {
  printWarnings(Shown.profile().Warnings);
  return writeOutput(Html.Output, [&](raw_ostream &Out) {
    writePage(Out, Shown, Compared, Html.Views.MinPercent);
    return Error::success();
  });
}

static Expected<ExitStatus> runHtml() {
  if (!Html.Sides.given())
    return showProfile(
        Html.Inputs, Html.Views.forPeople(),
        [](const View &Shown) { return savePage(Shown, nullptr); });
  auto Arguments = Html.Sides.arguments(Html.Inputs);
  if (!Arguments)
    return Arguments.takeError();
  Expected<Runs> Compared = readRuns(*Arguments);
  if (!Compared)
    return Compared.takeError();
  Expected<View> Shown =
      View::create(Compared->Both, Html.Views.forComparing());
  if (!Shown)
    return Shown.takeError();
  return successUnless(savePage(*Shown, &*Compared));
}

} // namespace ppprofiler
