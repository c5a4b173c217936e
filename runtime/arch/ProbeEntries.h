// The entries of abi::Module, which lead from a probe's registers to ordinary
// calls of ppprofilerEnter, ppprofilerExit and ppprofilerNotify.

#ifndef PPPROFILER_ARCH_PROBEENTRIES_H
#define PPPROFILER_ARCH_PROBEENTRIES_H

#include "abi/ProbeAbi.h"

namespace ppprofiler::rt::arch {

/// The stack as the runtime's entry finds it.
struct ProbeFrame {
  uintptr_t FramePointer;
  uintptr_t ReturnAddress;
  /// The address after an inline probe.
  uintptr_t InlineReturnAddress;

  uintptr_t probeAddress(uint32_t SiteFlags) const {
    return (SiteFlags & abi::SiteInline ? InlineReturnAddress : ReturnAddress) -
           1;
  }

  /// The stack pointer stands in for the frame of a function that has none.
  uintptr_t frameAddress(uint32_t SiteFlags) const {
    if (SiteFlags & abi::SiteHasFrame)
      return FramePointer;
    return reinterpret_cast<uintptr_t>(&ReturnAddress) +
           (SiteFlags & abi::SiteInline ? abi::InlineProbeStackGap
                                        : sizeof(ReturnAddress));
  }
};

extern "C" {
void ppprofilerEnterEntry();
void ppprofilerExitEntry();
void ppprofilerNotifyEntry();
/// These two try ppprofilerTryTraceEnter and ppprofilerTryTraceExit first.
void ppprofilerTraceEnterEntry();
void ppprofilerTraceExitEntry();
}

} // namespace ppprofiler::rt::arch

#endif
