// Whoever may write the profile can truncate it, or copy another file over it,
// while the program runs. The recording then ends, and the program goes on.
//
// A page that is gone shows as a fault. Other contents show in the file's seal.
// Either way, private memory takes the place of the mapping, so the file is
// left as the user made it.

#ifndef PPPROFILER_CORE_LOSTFILE_H
#define PPPROFILER_CORE_LOSTFILE_H

#include "Process.h"

namespace ppprofiler::rt {

/// Call it once the file is mapped.
void watchForLostFile(Process &P);

/// Any thread may call it, at any point.
void abandonLostFile(Process &P);

/// Call it on the way into the runtime, before anything is read from the file.
inline void checkFileIsOurs(Process &P) {
  if (P.IsOn && __builtin_expect(!P.recording().File.isSealed(), false))
    abandonLostFile(P);
}

} // namespace ppprofiler::rt

#endif
