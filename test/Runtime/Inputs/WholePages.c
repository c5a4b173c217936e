// Lengthens a file to whole pages before it is loaded. With pages larger than
// its host's, qemu refuses system calls the part of a mapped page that lies
// past the file's end, where a library may have variables. A kernel allows it.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void *dlopen(const char *Path, int Flags) {
  struct stat File;
  long Page = getpagesize();
  if (stat(Path, &File) != 0 ||
      truncate(Path, (File.st_size + Page - 1) / Page * Page) != 0)
    abort();
  void *(*Open)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
  return Open(Path, Flags);
}
