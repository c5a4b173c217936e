// What a page holds besides its script: JSON for text and structure, and packed
// lists for the bulk of the numbers. script/data.js states the fields.

#ifndef PPPROFILER_TOOLS_HTML_PAGEDATA_H
#define PPPROFILER_TOOLS_HTML_PAGEDATA_H

#include "model/Metric.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/JSON.h"

namespace ppprofiler {

class PageData {
  std::string Text;
  llvm::raw_string_ostream TextStream{Text};
  llvm::SmallVector<char, 0> Numbers;

public:
  /// Gives the list's number at an index.
  using Reader = llvm::function_ref<uint64_t(size_t)>;
  /// Differences take less room where each number is near the one before.
  enum class Packing { Values, Differences };

  /// Packs a list, and writes where it is as a JSON value.
  void list(size_t Size, Reader Read, Packing How = Packing::Values);
  void list(llvm::StringRef Key, size_t Size, Reader Read,
            Packing How = Packing::Values);
  /// The same, but an empty list stands for one of zeros.
  void listUnlessZero(size_t Size, Reader Read);
  /// Text from a profile, which may hold any bytes. Writes nothing if empty.
  void optionalText(llvm::StringRef Key, llvm::StringRef Value);

  /// Fills the page's template. No text can end the element that it is put in.
  llvm::Error writeInto(llvm::raw_ostream &Out, llvm::StringRef Template) const;

  llvm::json::OStream Json{TextStream};
  /// For the reader of the page, about what it lacks.
  std::vector<std::string> Warnings;
};

} // namespace ppprofiler

#endif
