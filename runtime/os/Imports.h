// Redirects the calls that loaded modules make to a function, with no preload
// and no rebuild. All of this uses libc and the loader's locks.

#ifndef PPPROFILER_OS_IMPORTS_H
#define PPPROFILER_OS_IMPORTS_H

#include <stddef.h>

namespace ppprofiler::rt::os {

struct Redirection {
  const char *Symbol;
  void *Replacement;
  /// What the process has under that name, if anything.
  void *Original;
};

struct Redirections {
  Redirection *First;
  size_t Count;

  Redirection *begin() const { return First; }
  Redirection *end() const { return First + Count; }
};

/// Fills in each Original. False in a program that is not linked dynamically.
bool findOriginals(Redirections All);
/// Libc's word for it, which needs findOriginals but no lock. False if in
/// doubt.
bool isOnlyThread();
/// Whether a sanitizer stands in for the allocator.
bool hasSanitizersAllocator();
/// Does nothing unless a module has been loaded since the last call. False if
/// some calls are out of reach.
bool redirectImports(Redirections All);
/// For functions that the program itself defines, and calls directly. No other
/// thread may be running.
bool redirectProgramsCalls(Redirections All);

} // namespace ppprofiler::rt::os

#endif
