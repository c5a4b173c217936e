// A compiler: TinyCC compiles a C file into memory, once for each unit of work.

#include "Workload.h"

#include <libtcc.h>
#include <stdio.h>

/// Before a link, a symbol's value is its offset in the generated code or data.
static void addToDigest(void *Context, const char *Name, const void *Value) {
  uint64_t *Digest = Context;
  *Digest = *Digest * 31 + (unsigned char)*Name + (uintptr_t)Value;
}

int main(int Argc, char **Argv) {
  if (Argc != 4) {
    fputs("usage: compiler UNITS FILE TCC_DIRECTORY\n", stderr);
    return 2;
  }
  uint64_t Digest = 0;
  for (long Unit = unitsOfWork(Argc, Argv); Unit > 0; --Unit) {
    TCCState *Compiler = tcc_new();
    tcc_set_lib_path(Compiler, Argv[3]);
    tcc_set_output_type(Compiler, TCC_OUTPUT_OBJ);
    if (tcc_add_file(Compiler, Argv[2]) != 0)
      return 1;
    tcc_list_symbols(Compiler, &Digest, addToDigest);
    tcc_delete(Compiler);
  }
  printf("%llu\n", (unsigned long long)Digest);
  return 0;
}
