// The source files that a page may embed. A profile can name any file, and a
// page gets shared, so only regular files under one directory are ever read.

#ifndef PPPROFILER_TOOLS_HTML_SOURCEFILES_H
#define PPPROFILER_TOOLS_HTML_SOURCEFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace ppprofiler {

class SourceFiles {
public:
  /// A file that was changed after RunUnixNs gets a warning, unless that is 0.
  static llvm::Expected<SourceFiles> under(llvm::StringRef Directory,
                                           uint64_t RunUnixNs);

  /// Empty for a file that may not or cannot be read. A relative path starts at
  /// the directory or, if it is not there, at the current one.
  llvm::ArrayRef<llvm::StringRef> linesOf(llvm::StringRef Path);
  /// About the files that were asked for so far.
  std::vector<std::string> warnings() const;

private:
  struct File {
    std::unique_ptr<llvm::MemoryBuffer> Bytes;
    llvm::SmallVector<llvm::StringRef, 0> Lines;
  };

  void read(llvm::StringRef Path, File &Into);

  /// A real path that ends in a separator.
  std::string Root;
  uint64_t RunUnixNs = 0;
  llvm::StringMap<File> Files;
  size_t Embedded = 0;
  std::vector<std::string> Changed;
  /// Each with its reason.
  std::vector<std::string> Unread;
};

} // namespace ppprofiler

#endif
