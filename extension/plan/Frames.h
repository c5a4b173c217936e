// Tells from an instruction's location which inlined copy of which function it
// is in. The optimiser moves instructions past hooks, so where the two differ,
// the location is right.

#ifndef PPPROFILER_EXTENSION_PLAN_FRAMES_H
#define PPPROFILER_EXTENSION_PLAN_FRAMES_H

#include "plan/CodePlan.h"

namespace ppprofiler {

/// The name by which LLVM's sample profiles know the function.
llvm::StringRef symbolOf(const llvm::DISubprogram &Described);

/// Whether that is the source of Subject, which may be null.
bool isWrittenIn(const llvm::DISubprogram &Described, SourceFunction Subject);

/// False in a function that the compiler made up, such as the one that calls a
/// file's initializers. Only what is inlined there has a line to show.
bool isInSource(const llvm::DILocation &At);

/// Fills CodePlan::Frames, as they are asked for.
class FrameTable {
public:
  /// The plan must have all its scopes.
  explicit FrameTable(CodePlan &Plan);

  /// Open is the scope for code whose location is null.
  unsigned frameOf(const llvm::DILocation *At, ScopeIndex Open);
  /// For code of a function that has no row, it is the line of the call.
  PlannedLine lineOf(const llvm::DILocation *At, ScopeIndex Open);

private:
  unsigned add(const llvm::DILocation &At, unsigned Parent);
  ScopeIndex scopeInside(ScopeIndex Outer,
                         const llvm::DISubprogram &Described) const;

  CodePlan &Plan;
  /// By the scope around them, and their function's symbol without a suffix.
  llvm::DenseMap<std::pair<ScopeIndex, llvm::StringRef>, ScopeIndex> Scopes;
  /// By call, function and file.
  llvm::DenseMap<std::tuple<const llvm::MDNode *, const llvm::MDNode *,
                            const llvm::MDNode *>,
                 unsigned>
      Located;
  llvm::DenseMap<ScopeIndex, unsigned> Unlocated;
};

/// Whether the frame's code belongs to its caller's row and line.
inline bool isFolded(const CodePlan &Plan, const PlannedFrame &Any) {
  return Any.Parent != NoIndex && Plan.Frames[Any.Parent].Scope == Any.Scope;
}

} // namespace ppprofiler

#endif
