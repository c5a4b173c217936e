// Names of functions that fit on a line and still tell them apart.

#ifndef PPPROFILER_TOOLS_ANALYSIS_NAMES_H
#define PPPROFILER_TOOLS_ANALYSIS_NAMES_H

#include "analysis/SymbolParts.h"
#include "model/Profile.h"
#include "llvm/ADT/StringRef.h"

namespace ppprofiler {

struct NameParts : SymbolParts {
  const Function *Source = nullptr;
  /// Names a part that the compiler split off, such as ".resume".
  std::string Suffix;
  /// The compiler made it only to call other code, so it is no news to a user.
  bool IsPlumbing = false;
  /// It is named after a lambda that was inlined into it.
  bool StandsForLambda = false;

  explicit NameParts(const Function &Source);

  /// "Parser::parse", "Node(const Node&)".
  std::string shortName() const;
  bool isStandardLibrary() const;
  /// Whether std::function calls a lambda of the user's through it.
  bool invokesLambda() const;
  void nameAfterLambda();
  bool copiesOrMoves() const {
    return Role == Kind::Copy || Role == Kind::Move;
  }
};

/// The short name without the marks of an implementation's own names:
/// "std::string::append" for std::basic_string::_M_append.
std::string plainName(const NameParts &Parts);
/// Of a function that only a call site names. Demangled in full, or plain.
std::string libraryName(llvm::StringRef Symbol, bool IsShort);

/// A short name for each function, longer only where two would look alike.
std::vector<std::string>
distinctShortNames(llvm::ArrayRef<const NameParts *> Functions);

/// "b::c" for "a::b::c", and "c" for "c".
llvm::StringRef withoutOuterScope(llvm::StringRef Name);

/// Fits a printable name into Width columns, at the cost of outer scopes first.
std::string fitName(llvm::StringRef Name, size_t Width);

/// "parser.cpp:12", or as much of that as is known.
std::string locationOf(const Function &Source);

} // namespace ppprofiler

#endif
