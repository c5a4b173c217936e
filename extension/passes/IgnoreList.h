// The special-case list that -ppprofiler-ignorelist names. A C++ name matches
// as reports print it, although LLVM's format gives `=` and `[` other meanings.

#ifndef PPPROFILER_EXTENSION_PASSES_IGNORELIST_H
#define PPPROFILER_EXTENSION_PASSES_IGNORELIST_H

#include "llvm/IR/Function.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SpecialCaseList.h"

namespace ppprofiler {

class IgnoreList {
public:
  /// An empty path gives a list that matches nothing.
  static llvm::Expected<IgnoreList> load(llvm::StringRef Path);

  bool matches(const llvm::Function &F) const;

  /// For -Rpass-analysis: names each entry that matches no function of M. It
  /// needs the files that debug information gives.
  void remarkUnusedLines(const llvm::Module &M) const;

private:
  struct Entry {
    unsigned Line;
    std::string AsWritten;
    /// A list that has only this entry, in its section.
    std::string Alone;
  };

  llvm::Error parse(llvm::StringRef Text);

  std::string Path;
  std::vector<Entry> Entries;
  std::unique_ptr<llvm::SpecialCaseList> List;
  bool HasAbsolutePaths = false;
};

} // namespace ppprofiler

#endif
