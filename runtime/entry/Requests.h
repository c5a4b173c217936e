// Serves the requests of abi/Request.h.

#ifndef PPPROFILER_ENTRY_REQUESTS_H
#define PPPROFILER_ENTRY_REQUESTS_H

#include "core/Process.h"

namespace ppprofiler::rt {

/// The answer to a request that changes the context is a block.
uint64_t serveRequest(Process &P, const abi::Event &What, uint64_t Argument,
                      abi::BlockHeader *Block);

} // namespace ppprofiler::rt

#endif
