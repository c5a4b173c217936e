// Chooses a file's name, and creates it without harm to any other: a file is
// replaced only if its writer has ended. All of this needs the ProcessLock.

#ifndef PPPROFILER_CORE_OUTPUTFILE_H
#define PPPROFILER_CORE_OUTPUTFILE_H

#include "os/File.h"

namespace ppprofiler::rt {

struct Process;

/// Creates and locks the process's own file, and sets Process::OutputPath. On
/// failure it warns.
os::Descriptor createOutputFile(Process &P, Bytes DefaultPattern);

/// Opens it for appending, if its name still leads to the Expected file.
os::Descriptor reopenOutputFile(const Process &P, os::FileIdentity Expected);

/// Says that nothing is recorded, and takes the empty file away.
void abandonOutputFile(const Process &P, Result Error);

/// As createOutputFile, but a relative name is in the current directory, and an
/// earlier snapshot of this process is replaced.
os::Descriptor createSnapshotFile(const Process &P, Bytes Pattern);

} // namespace ppprofiler::rt

#endif
