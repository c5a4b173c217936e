// The x86-64 instructions of a probe. They are inline assembly, so that they
// are the same at every -O level, and no sanitizer or later pass changes them.

#ifndef PPPROFILER_EXTENSION_PROBES_X86PROBES_H
#define PPPROFILER_EXTENSION_PROBES_X86PROBES_H

#include "Descriptors.h"
#include "abi/ProbeAbi.h"

#include "llvm/IR/IRBuilder.h"

namespace ppprofiler {

class X86Probes {
public:
  enum class Form {
    /// A call to a stub: small, for code where speed matters less.
    Compact,
    Inline,
    /// Inline, and with no change of the current row.
    CountOnly,
  };

  struct Tokens {
    llvm::Value *ForExit;
    /// Null if it has no use.
    llvm::Value *OfRow;
  };

  /// What the function does with the token of the row that a probe enters.
  enum class RowUse { None, Resume, Jump };

  explicit X86Probes(llvm::Module &M) : M(M), Data(M) {}

  /// Outer, if given, is the token of the current row, which saves a load.
  Tokens enter(llvm::IRBuilder<> &Builder, Form How, llvm::ArrayRef<Hook> Steps,
               SourceFunction Own, RowUse Use, llvm::Value *Outer);
  void exit(llvm::IRBuilder<> &Builder, Form How, llvm::Value *Token);

  /// Makes a row current again.
  void resume(llvm::IRBuilder<> &Builder, Form How, llvm::Value *RowToken);

  /// For a function that had none, and now needs a cleanup pad.
  llvm::Constant *personality();

  llvm::Value *notify(llvm::IRBuilder<> &Builder, llvm::Value *Notice,
                      llvm::Value *Argument);

  /// What the call's first argument must be like, for the call to block.
  enum class WaitsIf { Always, MutexIsTaken, StreamIsEmpty };
  llvm::Value *beginWait(llvm::IRBuilder<> &Builder, WaitsIf Condition,
                         const llvm::CallBase &Call);
  void endWait(llvm::IRBuilder<> &Builder, llvm::Value *Begun);

private:
  llvm::Module &M;
  Descriptors Data;
};

} // namespace ppprofiler

#endif
