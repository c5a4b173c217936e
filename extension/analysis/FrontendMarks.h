// What the clang frontend plugin leaves in a module for the passes.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_FRONTENDMARKS_H
#define PPPROFILER_EXTENSION_ANALYSIS_FRONTENDMARKS_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ppprofiler {

/// The annotation of a function that is declared no_instrument_function, which
/// otherwise leaves no trace in IR.
inline constexpr llvm::StringLiteral OptOutAnnotation = "ppprofiler.opt-out";

/// The annotation of a function that a system header declares.
inline constexpr llvm::StringLiteral SystemAnnotation = "ppprofiler.system";

/// The attribute of the functions of bitcode that is for no linker in
/// particular. A JIT may run it, and MCJIT cannot leave a weak symbol
/// undefined.
inline constexpr llvm::StringLiteral MayBeJittedAttribute =
    "ppprofiler-bitcode";

/// The attribute of functions that the back end may cut into parts. Each part
/// has an unwind entry of its own, so a stack does not tell whose it is.
inline constexpr llvm::StringLiteral InPartsAttribute = "ppprofiler-in-parts";

/// The attribute of functions whose exceptions go by setjmp and longjmp. A
/// landing pad then needs a library that the link may lack.
inline constexpr llvm::StringLiteral SjLjAttribute = "ppprofiler-sjlj";

/// LLVM's own profiles have a hash of each function's control flow, taken after
/// some inlining and cleaning up. Hooks would change it, so a function that has
/// one of these attributes gets none until the hash is taken. For a
/// context-sensitive profile that is after all inlining, and so never.
inline constexpr llvm::StringLiteral AwaitsHashAttribute = "ppprofiler-pgo";
inline constexpr llvm::StringLiteral AwaitsLateHashAttribute =
    "ppprofiler-cs-pgo";

bool awaitsHash(const llvm::Function &F);

/// The flags of a compile unit whose debug information exists only to give
/// the passes files and lines. They strip it once they have read it.
inline constexpr llvm::StringLiteral LinesOnlyFlags = "ppprofiler.lines-only";

/// Removes the plugin's annotations, which would hinder the optimiser, and
/// returns the functions that opted out.
llvm::SmallPtrSet<const llvm::Function *, 8> takeOptOuts(llvm::Module &M);

/// Whether a system header declares F, and this module does not define it. A
/// name alone proves nothing: a program may have a getc of its own. Holds from
/// takeOptOuts on, and never for IR that was made without the frontend plugin.
bool isDeclaredBySystem(const llvm::Function &F);

/// Removes the metadata that a loop has only because we asked for its lines. A
/// branch that has some is not merged with another, which changes the hash.
void dropLinesOfLoops(llvm::Function &F);

/// Removes the debug information, if the user did not ask for it. Returns
/// whether it did.
bool stripLinesOnlyDebugInfo(llvm::Module &M);

} // namespace ppprofiler

#endif
