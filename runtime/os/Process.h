// What the system knows of this process, and allows it.
//
// No function in os/ changes errno, or goes through a function that the program
// or a sanitizer can intercept, unless it says so. Numbers that cannot be had
// are zero.

#ifndef PPPROFILER_OS_PROCESS_H
#define PPPROFILER_OS_PROCESS_H

#include "support/Bytes.h"

namespace ppprofiler::rt::os {

/// Call it first, as the program starts. It uses libc. Under a seccomp filter,
/// a child finds out which calls are safe; without one, those that samples need
/// are not made.
void initialize(bool MayStartChild = true);

/// Whether the program has more rights than whoever started it.
bool isPrivileged();
/// The path by which the program was started; empty if that tells nothing.
Bytes programPath();
/// Lasts until the next call.
Bytes hostName();

int processId();
/// The id of the first thread of this process, whose own id is Pid.
int mainThreadId(int Pid);
int parentProcessId();
int processGroupId();
bool processExists(int Pid);

/// UINT64_MAX where there is no limit.
uint64_t addressSpaceLimit();
uint64_t lockedMemoryLimit();

/// The program is about to filter system calls, so any of them may be fatal.
/// From now on the functions of os/ make none, and fail if they need one.
void enterSandbox();
bool isSandboxed();

} // namespace ppprofiler::rt::os

#endif
