#include "commands/Flags.h"
#include "commands/Output.h"

using namespace llvm;

namespace ppprofiler {

namespace {

struct HeapFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  ViewFlags Views{Sub, 0};
  LimitFlag Limit{Sub, 5, "List this many call paths under each heading"};
};

} // namespace

static Expected<ExitStatus> runHeap();
static HeapFlags Heap{
    {"heap", "Show the heap's peak, leaks and allocations by call path",
     runHeap}};

static Error showHeap(const View &Shown) {
  if (Error Failure = Shown.profile().require(Metric::Leaked)) {
    printWarnings(Shown.profile().Warnings);
    return Failure;
  }
  Screen Out = Heap.Views.screen();
  printHeap(Out, Shown, Heap.Limit);
  return Error::success();
}

static Expected<ExitStatus> runHeap() {
  ViewOptions Options = Heap.Views.forPeople();
  Options.SkipWaitingThreads = false;
  return showProfile(Heap.Inputs, Options, showHeap,
                     Heap.Views.summedReading());
}

} // namespace ppprofiler
