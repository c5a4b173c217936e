// Errors that are shown to the user as they are.

#ifndef PPPROFILER_TOOLS_SUPPORT_FAILURE_H
#define PPPROFILER_TOOLS_SUPPORT_FAILURE_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace ppprofiler {

inline llvm::Error failure(const llvm::Twine &Message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), Message);
}

} // namespace ppprofiler

#endif
