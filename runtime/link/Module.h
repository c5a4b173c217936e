// The part of the runtime that belongs to one executable or shared library.

#ifndef PPPROFILER_LINK_MODULE_H
#define PPPROFILER_LINK_MODULE_H

#include "layout/AttachAbi.h"

#pragma GCC visibility push(hidden)
namespace ppprofiler::rt {

/// Init.S defines it, as every instrumented object does.
extern abi::Module ThisModule asm(PPPROFILER_MODULE_SYMBOL);

/// An executable has these from the runtime, a library from the stub.
extern "C" void ppprofilerAttach(int Count, char **Values, char **Environment);
extern "C" void ppprofilerDetach();

} // namespace ppprofiler::rt
#pragma GCC visibility pop

#endif
