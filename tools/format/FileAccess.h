// Reads parts of an open profile without mapping it.

#ifndef PPPROFILER_TOOLS_FORMAT_FILEACCESS_H
#define PPPROFILER_TOOLS_FORMAT_FILEACCESS_H

#include "layout/FileFormat.h"
#include "support/Failure.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/FileSystem.h"

namespace ppprofiler {

inline constexpr llvm::StringRef MagicText(format::Magic, sizeof format::Magic);

template <typename Value>
bool readAt(int File, uint64_t Offset, Value &Result) {
  llvm::MutableArrayRef<char> Bytes(reinterpret_cast<char *>(&Result),
                                    sizeof Result);
  return llvm::expectedToOptional(llvm::sys::fs::readNativeFileSlice(
             File, Bytes, Offset)) == sizeof Result;
}

inline bool readHeader(int File, format::FileHeader &Header) {
  return readAt(File, 0, Header) &&
         llvm::StringRef(Header.Magic, sizeof Header.Magic) == MagicText;
}

inline llvm::Error unreadable(llvm::StringRef Path, llvm::Error Cause) {
  return failure(Path + ": " + toString(std::move(Cause)));
}

} // namespace ppprofiler

#endif
