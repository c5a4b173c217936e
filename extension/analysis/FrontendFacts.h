// What the frontend plugin knows of a whole translation unit. It travels as
// comments in the module's assembly, which survive -save-temps, and do no harm
// where no pass takes them out.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_FRONTENDFACTS_H
#define PPPROFILER_EXTENSION_ANALYSIS_FRONTENDFACTS_H

#include "abi/Tests.h"

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace ppprofiler {

/// It is followed by the text of abi::Unit::Build.
inline constexpr llvm::StringLiteral BuildComment = "/* ppprofiler.build ";
/// It is followed by the numbers of abi::TestFields.
inline constexpr llvm::StringLiteral TestFieldsComment = "/* ppprofiler.tests ";
inline constexpr llvm::StringLiteral CommentEnd = " */\n";

/// Takes the comment out of the module's assembly, which would hinder link-time
/// optimisation, and keeps its text for takeBuild.
void keepBuild(llvm::Module &M);
/// Empty if no frontend has told it.
std::string takeBuild(llvm::Module &M);

/// None unless the module's source declares a test framework.
std::optional<abi::TestFields> takeTestFields(llvm::Module &M);

} // namespace ppprofiler

#endif
