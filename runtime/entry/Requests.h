// Serves the requests of abi/Request.h, for probes of either ABI.

#ifndef PPPROFILER_ENTRY_REQUESTS_H
#define PPPROFILER_ENTRY_REQUESTS_H

#include "core/Process.h"

namespace ppprofiler::rt {

/// What and Block are null for ABI 1. The answer to a request that changes the
/// context is a block.
uint64_t serveRequest(Process &P, abi::Request Kind, uint64_t Argument,
                      const abi2::Event *What, abi2::BlockHeader *Block);

} // namespace ppprofiler::rt

#endif
