#include "commands/Flags.h"

using namespace llvm;

namespace ppprofiler {

namespace {

struct ThreadsFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  ViewFlags Views{Sub, 0};
  LimitFlag Limit{Sub, 24,
                  "List at most N rows; beyond that, similar threads share a "
                  "row (default: 24)"};
};

} // namespace

static Expected<ExitStatus> runThreads();
static ThreadsFlags Threads{
    {"threads", "Show how long threads ran, and what they waited in",
     runThreads}};

static Expected<ExitStatus> runThreads() {
  ViewOptions Options = Threads.Views.forPeople();
  Options.SkipWaitingThreads = false;
  return showProfile(
      Threads.Inputs, Options,
      [](const View &Shown) {
        Screen Out = Threads.Views.screen();
        printThreads(Out, Shown, Threads.Limit);
        return Error::success();
      },
      Threads.Views.reading());
}

} // namespace ppprofiler
