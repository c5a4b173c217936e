// Where a command's results and warnings go. A command that fails leaves its
// output file as it was.

#ifndef PPPROFILER_TOOLS_COMMANDS_OUTPUT_H
#define PPPROFILER_TOOLS_COMMANDS_OUTPUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace ppprofiler {

/// Who may read a file that a command writes.
enum class Readers {
  /// Whoever the umask allows.
  Anyone,
  /// For a profile, whose command line may hold a password.
  Owner,
};

/// Replaces the file only once all is written. "-" is standard output.
llvm::Error
writeOutput(llvm::StringRef Path,
            llvm::function_ref<llvm::Error(llvm::raw_ostream &)> Write,
            Readers Allowed = Readers::Anyone);

/// To standard error, for output that has no place for them.
void printWarnings(llvm::ArrayRef<std::string> Warnings);

} // namespace ppprofiler

#endif
