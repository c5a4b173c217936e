// What the system has counted of the process's and its threads' use of the
// machine, beyond their clocks.

#ifndef PPPROFILER_OS_USAGE_H
#define PPPROFILER_OS_USAGE_H

#include <stdint.h>

namespace ppprofiler::rt::os {

/// How long a thread of this process has been ready to run, but on no core.
/// False if the system does not tell.
bool readRunnableNs(int Tid, uint64_t &Ns);
uint64_t processSystemNs();
/// Zero if unknown.
uint64_t peakResidentBytes();

} // namespace ppprofiler::rt::os

#endif
