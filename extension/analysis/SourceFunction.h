// What the profile says about a function, carried in the IR from the start of
// the pipeline to its end.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_SOURCEFUNCTION_H
#define PPPROFILER_EXTENSION_ANALYSIS_SOURCEFUNCTION_H

#include "llvm/IR/Function.h"
#include "llvm/IR/Metadata.h"

namespace ppprofiler {

/// A handle. Equal rows have the same node.
class SourceFunction {
public:
  SourceFunction() = default;
  SourceFunction(llvm::LLVMContext &Context, llvm::StringRef Symbol,
                 llvm::StringRef File, unsigned Line, uint64_t Unit);

  /// The row of a function, or of the name that a hook is given; may be null.
  static SourceFunction of(const llvm::GlobalObject &Object);
  void attachTo(llvm::GlobalObject &Object) const;
  static void detachFrom(llvm::GlobalObject &Object);

  llvm::StringRef symbol() const;
  llvm::StringRef file() const;
  unsigned line() const;
  uint64_t unit() const;

  const llvm::MDNode *node() const { return Node; }
  explicit operator bool() const { return Node != nullptr; }
  bool operator==(SourceFunction Other) const { return Node == Other.Node; }
  bool operator!=(SourceFunction Other) const { return Node != Other.Node; }

private:
  llvm::MDNode *Node = nullptr;
};

/// Makes the rows of one module's functions, from its debug locations.
class SourceFunctionMaker {
public:
  explicit SourceFunctionMaker(const llvm::Module &M);
  SourceFunction make(const llvm::Function &F) const;

private:
  uint64_t unitOf(const llvm::Function &F) const;

  uint64_t ExportedNamesHash;
};

/// The file that defines F, as the compiler was given it.
std::string sourceFileOf(const llvm::Function &F);

/// The row of F's own calls. The parts of a coroutine each have their own.
SourceFunction ownFunction(const llvm::Function &F);

/// How far the passes have come with a function.
enum class Stage {
  Unseen,
  /// It has its hooks, and may yet be found trivial.
  Undecided,
  /// It has its hooks, so its inlined copies have a row.
  Hooked,
  /// It is judged later: a coroutine once it is split, a recursion once it is a
  /// loop, and a copy constructor once its callees are inlined.
  Deferred,
  /// It has a row only where it is not inlined.
  Folded,
  /// It has its probes.
  Finished,
  /// It is to have no row.
  Skipped,
};

Stage stageOf(const llvm::Function &F);
void setStage(llvm::Function &F, Stage Next);

} // namespace ppprofiler

#endif
