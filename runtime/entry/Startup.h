// How the runtime starts, and learns of the process's modules.

#ifndef PPPROFILER_ENTRY_STARTUP_H
#define PPPROFILER_ENTRY_STARTUP_H

#include "layout/AttachAbi.h"

/// The abi::Connect and abi::Connect2 of this runtime.
extern "C" void
ppprofilerConnect(const ppprofiler::abi::LoadedImage *Image,
                  const ppprofiler::abi::ProgramArguments *Arguments);
extern "C" void
ppprofilerConnect2(const ppprofiler::abi::LoadedImage *Image,
                   const ppprofiler::abi::ProgramArguments *Arguments,
                   const ppprofiler::abi::Units *Own);

#endif
