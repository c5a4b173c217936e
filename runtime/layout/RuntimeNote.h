// The ELF note that marks whatever holds a runtime. Its descriptor is the
// distance from itself to an abi::Connect function. Assembly includes this.

#ifndef PPPROFILER_LAYOUT_RUNTIMENOTE_H
#define PPPROFILER_LAYOUT_RUNTIMENOTE_H

#define PPPROFILER_NOTE_NAME "PPProfiler"
#define PPPROFILER_NOTE_TYPE 1

#endif
