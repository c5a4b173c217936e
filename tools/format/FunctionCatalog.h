// Gives each function one label, however many records and files name it. Labels
// follow the order in which functions are first seen.

#ifndef PPPROFILER_TOOLS_FORMAT_FUNCTIONCATALOG_H
#define PPPROFILER_TOOLS_FORMAT_FUNCTIONCATALOG_H

#include "format/Trace.h"
#include "model/Profile.h"
#include "llvm/ADT/StringMap.h"

namespace ppprofiler {

/// The symbol itself, if it is not mangled.
std::string demangledName(llvm::StringRef Symbol);

class FunctionCatalog {
public:
  FunctionCatalog();

  /// Also notes the inlined functions in Owner.
  FunctionLabels add(const ProcessRecords &Records, Process &Owner);
  /// Adds the functions that another catalog gave out, and says where each
  /// went.
  std::vector<Label> add(llvm::ArrayRef<Function> Others);
  std::vector<Function> take() { return std::move(Functions); }

private:
  Label labelOf(llvm::StringRef Symbol, llvm::StringRef File, uint32_t Line,
                uint64_t Unit, bool IsRegion);
  template <typename Buckets>
  void addDurations(Label Known, const Buckets &Calls);

  std::vector<Function> Functions;
  llvm::StringMap<Label> Identities;
};

} // namespace ppprofiler

#endif
