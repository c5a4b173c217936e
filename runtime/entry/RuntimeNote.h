// The ELF notes that mark whatever holds a runtime. Assembly includes this.
//
// A note's descriptor is the distance from itself to the runtime's
// abi::Connect. Its type is a version of the probe ABI, and a runtime has a
// note for each version up to its own. So an older library finds it, and is
// turned down, where it would otherwise start a second runtime in the process.
// A newer one finds only the note of the first version, and records nothing.
//
// patchelf moves notes, which spoils that distance. So an executable corrects
// its notes before any library's constructor runs.

#ifndef PPPROFILER_ENTRY_RUNTIMENOTE_H
#define PPPROFILER_ENTRY_RUNTIMENOTE_H

#include "abi/Version.h"

#define PPPROFILER_NOTE_NAME "PPProfiler"
#define PPPROFILER_FIRST_ABI_VERSION 1

#endif
