// Chooses a file's name, and creates it without harm to any other.

#ifndef PPPROFILER_PROCESS_OUTPUTFILE_H
#define PPPROFILER_PROCESS_OUTPUTFILE_H

#include "Warning.h"

namespace ppprofiler::rt {

/// Creates and locks the process's own file; an empty Pattern is the default.
/// On failure it warns, and the result is negative. Needs the ProcessLock.
long createOutputFile(Bytes Pattern);

/// The absolute path of that file.
const char *outputPath();

/// Opens it for appending, if its name still leads to the Expected file.
long reopenOutputFile(FileIdentity Expected);

/// Says that nothing is recorded, and takes the empty file away.
void abandonOutputFile(long Error);

/// As createOutputFile, but a relative name is in the current directory, and an
/// earlier snapshot of this process is replaced.
long createSnapshotFile(Bytes Pattern);

} // namespace ppprofiler::rt

#endif
