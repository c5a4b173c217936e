// The entries that probes call. Each leads from a probe's registers to an
// ordinary call into entry/.

#ifndef PPPROFILER_ARCH_PROBEENTRIES_H
#define PPPROFILER_ARCH_PROBEENTRIES_H

#include "abi/ProbeAbi.h"
#include "arch/Processor.h"

namespace ppprofiler::rt::arch {

/// Where a probe of ABI 2 has called out from.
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

/// The stack as an entry of ABI 1 finds it.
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
/// For abi2::Unit::Handler. The first goes to ppprofilerHandle. The others
/// first try ppprofilerTryTree and ppprofilerTryTrace, which take the context,
/// the argument and the event, and answer null if they have changed nothing.
void ppprofilerHandlerEntry();
void ppprofilerTreeEntry();
void ppprofilerTraceEntry();

/// For abi::Module.
void ppprofilerEnterEntry();
void ppprofilerExitEntry();
void ppprofilerNotifyEntry();
}

} // namespace ppprofiler::rt::arch

#endif
