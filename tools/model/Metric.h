// What is measured of a call path. Views, comparisons and exports know a metric
// only by its descriptor, so a new one needs an entry in Metrics.def, and a
// reader that fills its column.

#ifndef PPPROFILER_TOOLS_MODEL_METRIC_H
#define PPPROFILER_TOOLS_MODEL_METRIC_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/bit.h"
#include <cstdint>
#include <optional>
#include <string>

namespace ppprofiler {

enum class Metric : uint8_t {
#define PPPROFILER_METRIC(Id, ...) Id,
#include "model/Metrics.def"
};

enum class Unit { Count, Nanoseconds, Bytes };

enum class Precision {
  /// The same on every run of a deterministic program.
  Exact,
  /// Differs from run to run, so a gate allows for its noise.
  Measured,
};

/// Every metric adds up over paths, threads and processes.
enum class Accumulation {
  /// Counts entries into a function, so it goes when the function is folded.
  Entries,
  /// Only grows. A folded function's goes to its caller.
  Counter,
  /// Folds as a counter does, but is a state: an interval has the later one.
  Gauge,
  /// Folds as a counter does, but may fall: an interval has what it has gained.
  Balance,
};

struct MetricDescriptor {
  Metric Id;
  /// As --metric and --fail-on spell it.
  llvm::StringRef Name;
  llvm::StringRef Summary;
  Unit In;
  Precision Kind;
  Accumulation Adds;
  /// The names in JSON and CSV, without and with callees. A gate judges the
  /// total if that has a name.
  llvm::StringRef SelfField;
  llvm::StringRef TotalField;
  /// The sample type in pprof's format.
  llvm::StringRef SampleType;
  /// How to get a profile that has it.
  llvm::StringRef Remedy;

  bool hasTotal() const { return !TotalField.empty(); }
  llvm::StringRef judgedField() const {
    return hasTotal() ? TotalField : SelfField;
  }
};

llvm::ArrayRef<MetricDescriptor> allMetrics();
inline const MetricDescriptor &describe(Metric Which) {
  assert(static_cast<size_t>(Which) < allMetrics().size() && "no such metric");
  return allMetrics()[static_cast<size_t>(Which)];
}
std::optional<Metric> metricNamed(llvm::StringRef Name);
/// "calls, time, ...", for an error message.
std::string metricNames();
/// "1.25 ms", "1,234", "1.50 MB".
std::string formatFigure(Unit In, uint64_t Value);
inline std::string formatFigure(Metric Which, uint64_t Value) {
  return formatFigure(describe(Which).In, Value);
}

/// Yields its metrics in the order of Metrics.def.
class MetricSet {
public:
  /// Small enough to fit into the padding of a CallNode.
  using Word = uint32_t;

  class Iterator {
  public:
    explicit Iterator(Word Rest) : Rest(Rest) {}
    Metric operator*() const {
      return static_cast<Metric>(llvm::countr_zero(Rest));
    }
    void operator++() { Rest &= Rest - 1; }
    bool operator!=(Iterator Other) const { return Rest != Other.Rest; }

  private:
    Word Rest;
  };

  constexpr MetricSet() = default;
  constexpr MetricSet(std::initializer_list<Metric> Members) {
    for (Metric Which : Members)
      insert(Which);
  }

  constexpr void insert(Metric Which) { Bits |= bitOf(Which); }
  bool contains(Metric Which) const { return Bits & bitOf(Which); }
  bool empty() const { return !Bits; }
  void operator|=(MetricSet Other) { Bits |= Other.Bits; }
  void operator&=(MetricSet Other) { Bits &= Other.Bits; }
  MetricSet without(MetricSet Other) const {
    Other.Bits = Bits & ~Other.Bits;
    return Other;
  }
  Iterator begin() const { return Iterator(Bits); }
  Iterator end() const { return Iterator(0); }

private:
  static constexpr Word bitOf(Metric Which) {
    return Word{1} << static_cast<unsigned>(Which);
  }

  Word Bits = 0;
};

/// Those that every profile has.
inline constexpr MetricSet BasicMetrics{Metric::Calls, Metric::Time};
/// Those that come from the counters of call sites and loops.
inline constexpr MetricSet CountedMetrics{
    Metric::Iterations, Metric::LibraryCalls, Metric::Allocations,
    Metric::Allocated, Metric::Work};
/// Those that only samples from perf_event_open can place.
inline constexpr MetricSet KernelMetrics{Metric::System, Metric::Faults};
/// Those that samples and measured waits divide among lines.
inline constexpr MetricSet SpotMetrics{Metric::Time, Metric::Cpu, Metric::Wait,
                                       Metric::System, Metric::Faults};

/// Those that a process has, for each line, if its heap was followed.
inline constexpr MetricSet HeapMetrics{Metric::Allocations, Metric::Allocated,
                                       Metric::Peak, Metric::Leaked,
                                       Metric::ShortLived};

/// A value for each metric, with memory only up to the last that was written.
template <typename Value> class PerMetric {
public:
  const Value &operator[](Metric Which) const {
    static const Value Absent{};
    auto Index = static_cast<size_t>(Which);
    return Index < Values.size() ? Values[Index] : Absent;
  }
  /// Invalidates references to the other values.
  Value &edit(Metric Which) {
    auto Index = static_cast<size_t>(Which);
    if (Index >= Values.size())
      Values.resize(Index + 1);
    return Values[Index];
  }

private:
  llvm::SmallVector<Value, 2> Values;
};

} // namespace ppprofiler

#endif
