// Libraries that are loaded by name, as DLLs.

#ifndef PPPROFILER_TEST_WINDOWS_DLFCN_H
#define PPPROFILER_TEST_WINDOWS_DLFCN_H

#include "Posix.h"

enum { RTLD_LAZY = 0, RTLD_NOW = 0, RTLD_LOCAL = 0, RTLD_NOLOAD = 1 };

#define dlopen(Path, Flags)                                                    \
  ((Flags) & RTLD_NOLOAD ? GetModuleHandleA(Path) : LoadLibraryA(Path))
#define dlsym(Library, Name) ((void *)GetProcAddress(Library, Name))
#define dlclose(Library) (!FreeLibrary(Library))

#endif
