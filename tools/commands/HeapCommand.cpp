#include "analysis/HeapGrowth.h"
#include "commands/Flags.h"
#include "commands/Output.h"
#include "support/Failure.h"

using namespace llvm;

namespace ppprofiler {

namespace {

struct HeapFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  ViewFlags Views{Sub, 0};
  LimitFlag Limit{Sub, 5,
                  "List at most N call paths in each table (default: 5)"};
};

} // namespace

static Expected<ExitStatus> runHeap();
static HeapFlags Heap{
    {"heap", "Show the heap's peak, leaks and allocations by call path",
     runHeap}};

static Error showHeap(const View &Shown) {
  if (Heap.Views.span().isGiven()) {
    if (heapSizes(Shown.profile()).empty())
      return failure("the history has no size of the heap in that span: the "
                     "heap was not tracked then, or no thread ran. 'ppprofiler "
                     "control heap-on' starts tracking it");
    Screen Out = Heap.Views.screen();
    printHeapOfSpan(Out, Shown, Heap.Limit);
    return Error::success();
  }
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
  Reading How = Heap.Views.summedReading();
  How.KeepsHistory = true;
  return showProfile(Heap.Inputs, Options, showHeap, How);
}

} // namespace ppprofiler
