// The ELF notes that mark whatever holds a runtime. A descriptor is the
// distance from itself to a function of AttachAbi.h. Assembly includes this.
//
// patchelf moves notes, which spoils that distance. So an executable corrects
// its notes before any library's constructor runs.

#ifndef PPPROFILER_LAYOUT_RUNTIMENOTE_H
#define PPPROFILER_LAYOUT_RUNTIMENOTE_H

#define PPPROFILER_NOTE_NAME "PPProfiler"
#define PPPROFILER_NOTE_CONNECT 1
#define PPPROFILER_NOTE_CONNECT2 2

#endif
