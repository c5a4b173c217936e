// Every assembly file includes this. It marks the object as fit for branch
// protection, which a linker takes from a program if one object lacks the mark.

#ifndef PPPROFILER_ARCH_ASSEMBLY_H
#define PPPROFILER_ARCH_ASSEMBLY_H

#if defined(__x86_64__)
#include <cet.h>
#elif defined(__aarch64__)
#include "aarch64/Properties.S"
#endif

#endif
