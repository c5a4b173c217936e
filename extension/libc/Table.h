// The library functions that are known by name. A new one is one word in a row.

#ifndef PPPROFILER_EXTENSION_LIBC_TABLE_H
#define PPPROFILER_EXTENSION_LIBC_TABLE_H

#include "libc/LibraryModel.h"

namespace ppprofiler {

/// Null if Symbol is not in the table.
const LibraryFunction *findLibraryFunction(llvm::StringRef Symbol,
                                           bool IsWindows);

/// What any other function is taken to be, and one that enters the kernel.
LibraryFunction unknownFunction();
LibraryFunction systemCall();

} // namespace ppprofiler

#endif
