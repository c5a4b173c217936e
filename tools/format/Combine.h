// Several recordings as one file, with nothing lost.

#ifndef PPPROFILER_TOOLS_FORMAT_COMBINE_H
#define PPPROFILER_TOOLS_FORMAT_COMBINE_H

#include "format/RecordWriter.h"
#include "format/Recording.h"
#include "llvm/Support/raw_ostream.h"

namespace ppprofiler {

/// Records are copied whole, so those of a later release survive too.
inline void writeCombined(llvm::raw_ostream &Out,
                          llvm::ArrayRef<Recording> Files) {
  uint64_t Size = 0;
  for (const Recording &File : Files)
    Size += File.records().size();
  Out << bytesOf(fileHeader(Size));
  for (const Recording &File : Files)
    Out << File.records();
}

} // namespace ppprofiler

#endif
