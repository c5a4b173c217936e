// What samples need of a Code's details: the scope of each place, and what each
// site calls. layout/Details.h states the encoding.

#ifndef PPPROFILER_CORE_PLACES_H
#define PPPROFILER_CORE_PLACES_H

#include "AddressMap.h"
#include "Code.h"

namespace ppprofiler::rt {

struct CallSite {
  /// The first of its slots; in flat code, of the counters of its targets.
  uint32_t Slot;
  uint32_t SlotCount;
  /// Of abi::SiteFlag.
  uint32_t Flags;
  /// Only flat code names all the callees that it knows.
  SymbolKey Callee;
};

struct CodePlaces {
  const CallSite *Sites;
  uint32_t SiteCount;
  /// By place.
  const uint32_t *Scopes;
  uint32_t PlaceCount;

  /// For NoPlace, the function's own.
  uint32_t scopeOf(uint32_t Place) const {
    return Place < PlaceCount ? Scopes[Place] : 0;
  }
  /// Null for a place that is no call.
  const CallSite *siteAt(uint32_t Place) const {
    uint32_t Index = Place - abi::placeOfSite(0);
    return Index < SiteCount ? &Sites[Index] : nullptr;
  }
  /// NoPlace for a slot that is no call's.
  uint32_t placeOfSlot(uint32_t Slot) const;
};

/// Decodes them at the first call. With no memory for that, there are none.
/// Call it while Uninterrupted.
const CodePlaces &placesOf(Process &P, Code &Running);

} // namespace ppprofiler::rt

#endif
