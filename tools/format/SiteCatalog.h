// Gives each call site and loop one id, however many layouts and files have it.

#ifndef PPPROFILER_TOOLS_FORMAT_SITECATALOG_H
#define PPPROFILER_TOOLS_FORMAT_SITECATALOG_H

#include "model/CallTree.h"
#include "llvm/ADT/StringMap.h"

namespace ppprofiler {

class SiteCatalog {
public:
  /// As for functions, only the last component of the file counts.
  SiteId add(const Site &Place);
  const Site &operator[](SiteId Known) const { return Sites[Known]; }
  std::vector<Site> take() { return std::move(Sites); }

private:
  std::vector<Site> Sites;
  llvm::StringMap<SiteId> Identities;
};

} // namespace ppprofiler

#endif
