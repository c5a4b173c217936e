// What a profile says of how its program was built and started, so that a
// comparison can name what differs. All of it needs the ProcessLock.

#ifndef PPPROFILER_CORE_FACTS_H
#define PPPROFILER_CORE_FACTS_H

#include "Catalog.h"

namespace ppprofiler::rt {

/// Keeps each distinct abi::Unit::Build of the image.
void noteBuilds(Process &P, Module &Home, const abi::LoadedImage &Image);
void recordBuilds(Process &P, const Module &Home);

/// Writes the name of the process's test, and its libraries' build ids.
void recordProcessFacts(Process &P);

} // namespace ppprofiler::rt

#endif
