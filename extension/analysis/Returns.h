// Which calls are sure to come back, once. The code after any other needs a
// count of its own, as an exception, longjmp, exit or fork may come between.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_RETURNS_H
#define PPPROFILER_EXTENSION_ANALYSIS_RETURNS_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/InstrTypes.h"

namespace ppprofiler {

class ReturningCalls {
public:
  /// Knows only what the calls' attributes say.
  ReturningCalls() = default;
  /// Also knows the functions of M that make only such calls. One of those may
  /// loop for ever, but then its thread is stopped between calls.
  explicit ReturningCalls(const llvm::Module &M);

  bool contains(const llvm::CallBase &Call) const;

private:
  llvm::SmallPtrSet<const llvm::Function *, 32> Callees;
};

} // namespace ppprofiler

#endif
