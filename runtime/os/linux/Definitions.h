// Makes the loader give out a stub in the place of a function.

#ifndef PPPROFILER_OS_LINUX_DEFINITIONS_H
#define PPPROFILER_OS_LINUX_DEFINITIONS_H

#include "ImportSlots.h"

namespace ppprofiler::rt::os {

/// Changes the value of one of Definer's dynamic symbols, and the pointers to
/// it in the variables that the loader has copied into Program. False on
/// failure.
bool redirectDefinition(const LoadedModule &Definer, const Elf64_Sym &Symbol,
                        Hook With, const LoadedModule &Program);

} // namespace ppprofiler::rt::os

#endif
