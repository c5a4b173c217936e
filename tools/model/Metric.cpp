#include "model/Metric.h"

#include "support/Text.h"
#include <limits>

using namespace llvm;

namespace ppprofiler {

static constexpr StringRef RebuildAndProfile =
    "build the program with this PPProfiler, and run it in the default mode";
static constexpr StringRef ProfileOutsideSandbox =
    "build the program with this PPProfiler, and run it in the default mode, "
    "on Linux, with no filter on system calls";
static constexpr StringRef SampleByPerfEvents =
    "run the program in the default mode, on Linux, where perf_event_open is "
    "allowed, for long enough to be sampled; if its threads switch very often, "
    "also set PPPROFILER_SAMPLING=1000";
static constexpr StringRef FollowTheHeap =
    "run the program with PPPROFILER_HEAP=on";

static constexpr MetricDescriptor Descriptors[] = {
#define PPPROFILER_METRIC(Id, ...) {Metric::Id, __VA_ARGS__},
#include "model/Metrics.def"
};
static_assert(std::size(Descriptors) <=
              std::numeric_limits<MetricSet::Word>::digits);

ArrayRef<MetricDescriptor> allMetrics() { return Descriptors; }

std::optional<Metric> metricNamed(StringRef Name) {
  for (const MetricDescriptor &Known : Descriptors)
    if (Known.Name == Name)
      return Known.Id;
  return std::nullopt;
}

std::string metricNames() {
  std::string Names;
  for (const MetricDescriptor &Known : Descriptors)
    Names += (Names.empty() ? "" : ", ") + Known.Name.str();
  return Names;
}

std::string formatFigure(Unit In, uint64_t Value) {
  switch (In) {
  case Unit::Nanoseconds:
    return formatDuration(Value);
  case Unit::Bytes:
    return formatBytes(Value);
  case Unit::Count:
    break;
  }
  return formatCount(Value);
}

} // namespace ppprofiler
