// Finds the functions and threads that a user names.

#ifndef PPPROFILER_TOOLS_ANALYSIS_MATCHING_H
#define PPPROFILER_TOOLS_ANALYSIS_MATCHING_H

#include "analysis/Names.h"
#include "llvm/Support/Error.h"

namespace ppprofiler {

/// Whether Pattern, in which * stands for any text, is all of Text.
bool matchesPattern(llvm::StringRef Pattern, llvm::StringRef Text);

/// Whether Pattern is the function's symbol, or its name in any of the ways
/// that it is shown, with or without outer scopes.
bool namesFunction(llvm::StringRef Pattern, const NameParts &Parts,
                   llvm::StringRef ShownName);

/// Says that Option=Pattern matches nothing, and which of Names come nearest.
llvm::Error noMatch(llvm::StringRef Option, llvm::StringRef Pattern,
                    llvm::ArrayRef<std::string> Names);

/// Whether Pattern may tell apart threads of one name, as an id does.
bool namesOneThread(llvm::StringRef Pattern);

/// The threads with one of these ids or names, or "main" or "all".
llvm::Expected<std::vector<size_t>>
findThreads(const Profile &Source, llvm::ArrayRef<std::string> Patterns);

} // namespace ppprofiler

#endif
