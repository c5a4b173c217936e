// Probes count straight into the profile, and the details of an object are
// copied there unchanged. The probe ABI may change with any release, and the
// file may not, so this holds the first to the second.

#include "abi/ProbeAbi.h"
#include "layout/Blocks.h"
#include "layout/Details.h"

namespace ppprofiler {

template <typename InObject, typename InFile>
static constexpr bool agree(InObject Ours, InFile Stored) {
  return static_cast<uint64_t>(Ours) == static_cast<uint64_t>(Stored);
}
#define MUST_AGREE(Name) static_assert(agree(abi::Name, format::Name))

static_assert(sizeof(abi::BlockHeader) == sizeof(format::BlockHeader));
static_assert(sizeof(abi::Slot) == sizeof(format::Slot));
static_assert(offsetof(abi::Slot, Count) == offsetof(format::Slot, Count));
MUST_AGREE(Unwatched);
MUST_AGREE(EntryCounter);

MUST_AGREE(WorkScale);
MUST_AGREE(SizeScale);
MUST_AGREE(SiteMayBeLibrary);
MUST_AGREE(SiteIndirect);
MUST_AGREE(SiteAllocates);
MUST_AGREE(SiteEntersKernel);
MUST_AGREE(SiteMayWait);
MUST_AGREE(SiteMayBlock);
MUST_AGREE(SiteMayJump);
MUST_AGREE(SiteReadsClock);
MUST_AGREE(SiteSynchronizes);
MUST_AGREE(SourceKind::Sum);
MUST_AGREE(SourceKind::Entries);
MUST_AGREE(SourceKind::Slot);
MUST_AGREE(SourceKind::Counter);
static_assert(abi::makeSource(abi::SourceKind::Counter, 1) ==
              format::makeSource(format::SourceKind::Counter, 1));

} // namespace ppprofiler
