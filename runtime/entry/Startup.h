// How the runtime starts, and learns of the process's modules.

#ifndef PPPROFILER_ENTRY_STARTUP_H
#define PPPROFILER_ENTRY_STARTUP_H

#include "layout/AttachAbi.h"

/// The abi::Connect of this runtime.
extern "C" void
ppprofilerConnect(const ppprofiler::abi::LoadedImage *Image,
                  const ppprofiler::abi::ProgramArguments *Arguments);

#endif
