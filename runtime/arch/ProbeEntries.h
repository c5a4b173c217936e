// The entries that probes call. Each leads from a probe's registers to an
// ordinary call into entry/.

#ifndef PPPROFILER_ARCH_PROBEENTRIES_H
#define PPPROFILER_ARCH_PROBEENTRIES_H

#include "abi/ProbeAbi.h"
#include "arch/Processor.h"

namespace ppprofiler::rt::arch {

/// Where a probe has called out from.
struct CallOut {
  const uintptr_t *ReturnAddress;
  uintptr_t FramePointer;

  uintptr_t probeAddress() const {
    return withoutSignature(*ReturnAddress) - 1;
  }

  /// The stack pointer stands in for the frame of a function that has none.
  uintptr_t frameAddress(bool HasFramePointer) const {
    return HasFramePointer ? FramePointer
                           : reinterpret_cast<uintptr_t>(ReturnAddress + 1);
  }
};

extern "C" {
/// For abi::Unit::Handler. The first goes to ppprofilerHandle. The others
/// first try ppprofilerTryTree and ppprofilerTryTrace, which take the context,
/// the argument and the event, and answer null if they have changed nothing.
void ppprofilerHandlerEntry();
void ppprofilerTreeEntry();
void ppprofilerTraceEntry();
}

} // namespace ppprofiler::rt::arch

#endif
