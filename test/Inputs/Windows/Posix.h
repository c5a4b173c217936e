// The little of POSIX that the tests use and MinGW lacks, by the nearest thing
// in Win32. This folder also stands in for the missing headers.

#ifndef PPPROFILER_TEST_WINDOWS_POSIX_H
#define PPPROFILER_TEST_WINDOWS_POSIX_H

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>

#define WIN32_LEAN_AND_MEAN
#define NOGDI
#define NOUSER
#include <windows.h>

#define PTHREAD_STACK_MIN 16384
#define SIGKILL 9

#define pipe(Ends) _pipe(Ends, 4096, _O_BINARY)
#define pause()                                                                \
  for (;; Sleep(1))                                                            \
  pthread_testcancel()

/// SIGKILL gives the status that a shell reports for it.
#define raise(Signal)                                                          \
  ((Signal) == SIGKILL ? TerminateProcess(GetCurrentProcess(), 128 + SIGKILL)  \
                       : raise(Signal))

#endif
