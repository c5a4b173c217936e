// A seccomp filter that the process has inherited may kill it for a call that
// the program never makes. So where there is one, a child tries each call of
// the runtime's that not every program makes, and mayCall() then denies those
// that it died of.

#ifndef PPPROFILER_OS_LINUX_FILTER_H
#define PPPROFILER_OS_LINUX_FILTER_H

namespace ppprofiler::rt::os {

/// Call it once, before any other call to the kernel that might be filtered. It
/// also denies the samples that would disturb a debugger.
void examineSupervision(bool MayStartChild);

/// Whether code that the runtime did not see has since given the calling thread
/// a filter. False if the kernel shows no sign of that.
bool hasFilterChanged();

} // namespace ppprofiler::rt::os

#endif
