// Encodes the part of a layout that goes into the profile as it is.
// runtime/layout/Details.h states the encoding.

#ifndef PPPROFILER_EXTENSION_PLAN_DETAILS_H
#define PPPROFILER_EXTENSION_PLAN_DETAILS_H

#include "plan/CodePlan.h"

namespace ppprofiler {

struct EncodedDetails {
  std::string Bytes;
  std::vector<std::string> Texts;
};

/// Aliases are the function's other symbols.
EncodedDetails encodeDetails(const CodePlan &Plan,
                             llvm::ArrayRef<llvm::StringRef> Aliases);

} // namespace ppprofiler

#endif
