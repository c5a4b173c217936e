// How the runtime starts, and learns of the process's modules.

#ifndef PPPROFILER_ENTRY_STARTUP_H
#define PPPROFILER_ENTRY_STARTUP_H

#include "abi/Attach.h"
#include "layout/FileFormat.h"

namespace ppprofiler::rt {

/// As the process ends. Calls that come later still are counted, and make the
/// file grow again.
void finishRecording(format::Ending How);

} // namespace ppprofiler::rt

/// The abi::Connect of this runtime.
extern "C" void
ppprofilerConnect(const ppprofiler::abi::LoadedImage *Image,
                  const ppprofiler::abi::ProgramArguments *Arguments);

#endif
