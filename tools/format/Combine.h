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
  for (const Recording &File : Files) {
    // The copy is not the file that its first process created.
    llvm::StringRef Rest = File.records();
    const format::ProcessRecord &First = *File.processes().front().Process;
    if (fieldOf(First, &format::ProcessRecord::FileNameHash)) {
      llvm::StringRef Hash = bytesOf(First.FileNameHash);
      size_t Offset = Hash.data() - Rest.data();
      Out << Rest.take_front(Offset);
      Out.write_zeros(Hash.size());
      Rest = Rest.drop_front(Offset + Hash.size());
    }
    Out << Rest;
  }
}

} // namespace ppprofiler

#endif
