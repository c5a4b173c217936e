// The places in a function's code that have figures: its calls and loops, which
// are counted, and its spots, where time or an allocation was seen. A site's
// figures are part of its node's self figures, and never add to them.

#ifndef PPPROFILER_TOOLS_MODEL_SITE_H
#define PPPROFILER_TOOLS_MODEL_SITE_H

#include "model/Margin.h"
#include "model/Metric.h"
#include <cstdint>
#include <optional>
#include <string>

namespace ppprofiler {

/// An index into Profile::Sites.
using SiteId = uint32_t;
/// Below the two highest numbers, which a DenseMap keeps for itself.
inline constexpr SiteId NoSite = ~SiteId{0} - 2;

enum class SiteKind : uint32_t {
  /// Of a function of the profile. An indirect call is a site for each callee.
  Call,
  /// By name, of a function that has no probes.
  LibraryCall,
  Loop,
  /// A line's own instructions, or one library function below the line's call.
  Spot,
  /// A line's own instructions, as they were counted. Only a Reading that asks
  /// for lines has these.
  Line,
};

/// A machine function without probes.
struct LibraryFunction {
  /// The path of its file. Empty for generated code, which is in none.
  std::string Module;
  /// In hexadecimal.
  std::string BuildId;
  /// Empty where no symbol is known.
  std::string Symbol;
  /// As the module's file has it.
  uint64_t Address = 0;
};

/// A line's runs are those of its most-run block, added up over the copies of
/// its function. That is known only once all paths are added up.
struct LinePart {
  uint32_t Copy = 0;
  uint32_t Block = 0;
};

struct Site {
  SiteKind Kind = SiteKind::Call;
  /// The label of the function whose code it is.
  uint32_t Owner = 0;
  /// The label of the function that a Call enters.
  uint32_t Callee = 0;
  uint32_t Line = 0;
  /// A set of format::SiteFlag bits.
  uint32_t Flags = 0;
  std::string File;
  /// Of a library call's callee, also for a spot inside such a call.
  std::string Symbol;
  /// For a spot in code without probes, the innermost function, if it is known.
  std::optional<LibraryFunction> Inside = std::nullopt;
  /// For a Line.
  LinePart Part = {};

  /// Whether its bytes were allocated. Others are copied, set or compared.
  bool allocates() const;
  bool entersKernel() const;
  /// Whether it calls a function of the profile that is not inlined there.
  bool isMachineCall() const;
  /// Whether its count may depend on timing: it waits, polls or yields.
  bool mayWait() const;
  bool readsClock() const;
  /// Whether it locks, unlocks or signals.
  bool synchronizes() const;
};

struct SiteFigures {
  /// Calls, a loop's iterations, or a line's runs.
  uint64_t Count = 0;
  uint64_t Bytes = 0;
  /// Of a library call, of a line's instructions, or of a loop's body without
  /// its calls and inner loops.
  uint64_t Work = 0;
  /// The time that was seen inside a library call; 0 if none was.
  uint64_t Ns = 0;

  bool isEmpty() const { return !Count && !Bytes && !Work && !Ns; }
  void operator+=(const SiteFigures &Other) {
    Count += Other.Count;
    Bytes += Other.Bytes;
    Work += Other.Work;
    Ns += Other.Ns;
  }
};

struct SpotFigures {
  /// Wall time, of which the next two are parts.
  uint64_t Ns = 0;
  uint64_t WaitNs = 0;
  uint64_t SystemNs = 0;
  uint64_t Faults = 0;
  /// Of Ns.
  Margin Chance = {};
  /// The HeapMetrics of the blocks that were allocated there.
  uint64_t Allocations = 0;
  uint64_t AllocatedBytes = 0;
  uint64_t PeakBytes = 0;
  uint64_t LeakedBytes = 0;
  uint64_t ShortLived = 0;

  bool hasTime() const { return Ns || Faults; }
  bool isEmpty() const {
    return !hasTime() && !Allocations && !PeakBytes && !LeakedBytes;
  }
  /// 0 for a metric that comes from counters.
  uint64_t figureOf(Metric Which) const;
  void operator+=(const SpotFigures &Other);
};

} // namespace ppprofiler

#endif
