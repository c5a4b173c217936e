#include "model/Site.h"

#include "abi/CodeLayout.h"

namespace ppprofiler {

bool Site::allocates() const { return Flags & abi2::SiteAllocates; }
bool Site::entersKernel() const { return Flags & abi2::SiteEntersKernel; }
bool Site::isMachineCall() const { return Kind == SiteKind::Call; }
bool Site::mayWait() const { return Flags & abi2::SiteMayWait; }

} // namespace ppprofiler
