// The functions of libc that an executable's runtime stands in front of.

#ifndef PPPROFILER_LINK_INTERPOSERS_H
#define PPPROFILER_LINK_INTERPOSERS_H

#include "abi/Attach.h"

namespace ppprofiler::rt {

/// Call it as the program starts, as dlsym is not safe in all the places that
/// those functions are. Until then, they make their system calls themselves.
void findInterposedFunctions(const abi::LoadedImage &Program);

} // namespace ppprofiler::rt

#endif
