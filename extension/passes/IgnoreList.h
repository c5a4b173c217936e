// The special-case list that -ppprofiler-ignorelist names.

#ifndef PPPROFILER_EXTENSION_PASSES_IGNORELIST_H
#define PPPROFILER_EXTENSION_PASSES_IGNORELIST_H

#include "llvm/IR/Function.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SpecialCaseList.h"

namespace ppprofiler {

class IgnoreList {
public:
  /// An empty path gives a list that matches nothing.
  static llvm::Expected<IgnoreList> load(llvm::StringRef Path);

  bool matches(const llvm::Function &F) const;

private:
  std::unique_ptr<llvm::SpecialCaseList> List;
};

} // namespace ppprofiler

#endif
