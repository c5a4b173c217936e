#include "model/Site.h"

#include "layout/Details.h"

namespace ppprofiler {

bool Site::allocates() const { return Flags & format::SiteAllocates; }
bool Site::entersKernel() const { return Flags & format::SiteEntersKernel; }
bool Site::isMachineCall() const {
  return Kind == SiteKind::Call && !(Flags & format::SiteInlined);
}
bool Site::mayWait() const { return Flags & format::SiteMayWait; }
bool Site::readsClock() const { return Flags & format::SiteReadsClock; }
bool Site::synchronizes() const { return Flags & format::SiteSynchronizes; }

uint64_t SpotFigures::figureOf(Metric Which) const {
  switch (Which) {
  case Metric::Time:
    return Ns;
  case Metric::Cpu:
    return Ns - std::min(WaitNs, Ns);
  case Metric::Wait:
    return WaitNs;
  case Metric::System:
    return SystemNs;
  case Metric::Faults:
    return Faults;
  case Metric::Allocations:
    return Allocations;
  case Metric::Allocated:
    return AllocatedBytes;
  case Metric::Peak:
    return PeakBytes;
  case Metric::Leaked:
    return LeakedBytes;
  case Metric::ShortLived:
    return ShortLived;
  default:
    return 0;
  }
}

void SpotFigures::operator+=(const SpotFigures &Other) {
  Ns += Other.Ns;
  WaitNs += Other.WaitNs;
  SystemNs += Other.SystemNs;
  Faults += Other.Faults;
  Chance += Other.Chance;
  Allocations += Other.Allocations;
  AllocatedBytes += Other.AllocatedBytes;
  PeakBytes += Other.PeakBytes;
  LeakedBytes += Other.LeakedBytes;
  ShortLived += Other.ShortLived;
}

} // namespace ppprofiler
