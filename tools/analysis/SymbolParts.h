// A C++ symbol, taken apart along the tree of LLVM's Itanium demangler. A brief
// spelling has no ABI tags, modules, or anonymous or version namespaces, and
// spells all lambdas alike.

#ifndef PPPROFILER_TOOLS_ANALYSIS_SYMBOLPARTS_H
#define PPPROFILER_TOOLS_ANALYSIS_SYMBOLPARTS_H

#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace ppprofiler {

inline constexpr llvm::StringRef LambdaName = "{lambda}";

struct SymbolParts {
  enum class Kind { Plain, Copy, Move, Constructor, Destructor };

  /// In full, with template arguments, without return type and parameters.
  std::string Qualified;
  /// The class, namespace or closure, in full.
  std::string Scope;
  /// In full and in parentheses; empty for a name that is not C++'s.
  std::string Parameters;
  /// Qualified and Scope, brief and without any template argument.
  std::string Bare;
  std::string BareScope;
  /// Bare with the outermost template arguments: "Box<vector>::open".
  std::string WithArguments;
  /// Without scopes and template arguments: "(const string&, int)".
  std::string PlainParameters;
  /// The first lambda among the template arguments of its class, spelled as
  /// Scope and as BareScope would be.
  std::string Closure;
  std::string BareClosure;
  Kind Role = Kind::Plain;
  bool IsConst = false;
  bool IsDeletingDestructor = false;
};

/// None for text that is no mangled name.
std::optional<SymbolParts> parseSymbol(llvm::StringRef Mangled);

} // namespace ppprofiler

#endif
