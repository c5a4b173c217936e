// The little of POSIX that the tests use and MinGW lacks, by the nearest thing
// in Win32. This folder also stands in for the missing headers.

#ifndef PPPROFILER_TEST_WINDOWS_POSIX_H
#define PPPROFILER_TEST_WINDOWS_POSIX_H

#include <signal.h>

#define WIN32_LEAN_AND_MEAN
#define NOGDI
#define NOUSER
#include <windows.h>

#define SIGKILL 9

/// SIGKILL gives the status that a shell reports for it.
#define raise(Signal)                                                          \
  ((Signal) == SIGKILL ? TerminateProcess(GetCurrentProcess(), 128 + SIGKILL)  \
                       : raise(Signal))

#endif
