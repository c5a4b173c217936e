// How the runtime starts, and learns of the process's modules.

#ifndef PPPROFILER_ENTRY_STARTUP_H
#define PPPROFILER_ENTRY_STARTUP_H

#include "layout/AttachAbi.h"
#include "layout/FileFormat.h"

namespace ppprofiler::rt {

/// As the process ends. Calls that come later still are counted, and make the
/// file grow again.
void finishRecording(format::Ending How);

} // namespace ppprofiler::rt

/// The abi::Connect and abi::Connect2 of this runtime.
extern "C" void
ppprofilerConnect(const ppprofiler::abi::LoadedImage *Image,
                  const ppprofiler::abi::ProgramArguments *Arguments);
extern "C" void
ppprofilerConnect2(const ppprofiler::abi::LoadedImage *Image,
                   const ppprofiler::abi::ProgramArguments *Arguments,
                   const ppprofiler::abi::Units *Own);

#endif
