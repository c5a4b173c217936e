// How the runtime passes errors. It never touches errno, which is the
// program's.

#ifndef PPPROFILER_SUPPORT_RESULT_H
#define PPPROFILER_SUPPORT_RESULT_H

#include "Bytes.h"

#include <errno.h>

namespace ppprofiler::rt {

/// A value of zero or more, or a negated number from <errno.h>.
using Result = int64_t;

/// The words for a negative Result. They last until the next call.
Bytes describeError(Result Error);

} // namespace ppprofiler::rt

#endif
