// Reads a linker's command line, to tell which parts of the runtime it needs.

#ifndef PPPROFILER_EXTENSION_DRIVER_LINKCOMMAND_H
#define PPPROFILER_EXTENSION_DRIVER_LINKCOMMAND_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace ppprofiler {

struct RuntimeObjects {
  /// Files of the runtime's directory. Each is an object, since libtool copies
  /// only those from the output of `clang -v` into links of its own.
  llvm::SmallVector<llvm::StringRef, 2> Names;
  /// The index of the argument that they go before.
  size_t Position = 0;
};

/// None for a link without start files, against a C library other than glibc,
/// that has the runtime already, or whose result Go only inspects.
RuntimeObjects runtimeObjectsFor(llvm::ArrayRef<const char *> Arguments);

} // namespace ppprofiler

#endif
