#include "format/SiteCatalog.h"

#include "format/RecordWriter.h"
#include "support/Text.h"
#include "llvm/ADT/SmallString.h"

using namespace llvm;

namespace ppprofiler {

SiteId SiteCatalog::add(const Site &Place) {
  assert(Sites.size() == Identities.size() && "the sites were already taken");
  assert(Place.Owner != NoLabel && Place.Callee != NoLabel &&
         "a site without a callee has 0 for it");
  SmallString<256> Identity{bytesOf(Place.Kind),   bytesOf(Place.Owner),
                            bytesOf(Place.Callee), bytesOf(Place.Line),
                            baseName(Place.File),  "/",
                            Place.Symbol};
  if (Place.Kind == SiteKind::Call && !Place.isMachineCall())
    Identity += "/inlined";
  if (Place.Kind == SiteKind::Line)
    Identity += bytesOf(Place.Part);
  if (const std::optional<LibraryFunction> &Inside = Place.Inside)
    Identity.append({"/", bytesOf(Inside->Address), Inside->BuildId, "/",
                     Inside->Symbol, "/", Inside->Module});
  auto [Slot, IsNew] = Identities.try_emplace(Identity, Sites.size());
  if (IsNew)
    Sites.push_back(Place);
  // Of two builds that are compared, the user has the later one's source open.
  Site &Known = Sites[Slot->second];
  Known.File = Place.File;
  Known.Flags |= Place.Flags;
  return Slot->second;
}

} // namespace ppprofiler
