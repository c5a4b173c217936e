// An interpreter: Duktape runs run(UNITS, SEED) of the script named by the
// second argument.

#include "Workload.h"

#include <duktape.h>
#include <stdio.h>

int main(int Argc, char **Argv) {
  static char Script[1 << 16];
  FILE *File = Argc > 2 ? fopen(Argv[2], "r") : NULL;
  if (!File) {
    fputs("usage: interpreter UNITS SCRIPT\n", stderr);
    return 2;
  }
  size_t Size = fread(Script, 1, sizeof Script, File);
  fclose(File);

  duk_context *Context = duk_create_heap_default();
  duk_int_t Failed = duk_peval_lstring(Context, Script, Size);
  if (!Failed) {
    duk_get_global_string(Context, "run");
    duk_push_int(Context, (duk_int_t)unitsOfWork(Argc, Argv));
    duk_push_int(Context, (duk_int_t)firstSeed());
    Failed = duk_pcall(Context, 2);
  }
  puts(duk_safe_to_string(Context, -1));
  duk_destroy_heap(Context);
  return Failed != 0;
}
