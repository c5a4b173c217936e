// The ELF note that marks whatever holds a runtime. Its descriptor is the
// distance from itself to an abi::Connect function. Assembly includes this.
//
// patchelf moves notes, which spoils that distance. So an executable corrects
// its note before any library's constructor runs.

#ifndef PPPROFILER_LAYOUT_RUNTIMENOTE_H
#define PPPROFILER_LAYOUT_RUNTIMENOTE_H

#define PPPROFILER_NOTE_NAME "PPProfiler"
#define PPPROFILER_NOTE_TYPE 1

#endif
