// Writes the figures of some nodes, functions, edges or lines, as
// PackedFigures in script/data.js.

#ifndef PPPROFILER_TOOLS_HTML_FIGURES_H
#define PPPROFILER_TOOLS_HTML_FIGURES_H

#include "html/PageData.h"
#include "model/Margin.h"

namespace ppprofiler {

struct FigureWriter {
  PageData &Data;
  /// Those of the page.
  MetricSet Metrics;
  size_t Size;

  void places(PageData::Reader Read) const {
    Data.list("places", Size, Read, PageData::Packing::Differences);
  }

  void figures(llvm::StringRef Key,
               llvm::function_ref<uint64_t(Metric, size_t)> Read) const {
    Data.Json.attributeArray(Key, [&] {
      for (Metric Which : Metrics)
        Data.listUnlessZero(Size, [&](size_t At) { return Read(Which, At); });
    });
  }

  /// A bit for each metric.
  void sampled(llvm::StringRef Key,
               llvm::function_ref<MetricSet(size_t)> Read) const {
    Data.list(Key, Size, [&](size_t At) {
      MetricSet Some = Read(At);
      uint64_t Bits = 0;
      unsigned Bit = 0;
      for (Metric Which : Metrics)
        Bits |= uint64_t{Some.contains(Which)} << Bit++;
      return Bits;
    });
  }

  void margins(llvm::StringRef Key,
               llvm::function_ref<Margin(size_t)> Read) const {
    Data.Json.attributeArray(Key, [&] {
      for (auto Part : {&Margin::Variance, &Margin::PeriodNs})
        Data.listUnlessZero(Size, [&](size_t At) { return Read(At).*Part; });
    });
  }
};

} // namespace ppprofiler

#endif
