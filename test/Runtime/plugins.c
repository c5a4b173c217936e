// Two plugins take turns at one address, loaded and called on several threads,
// in a host of ours or of gcc's. A thread that used them outlives them.
//
// RUN: %clangxx -O2 -fPIC -shared -DNAME=alpha %S/Inputs/Plugin.cpp -o %t.alpha.so
// RUN: %clangxx -O0 -fPIC -shared -DNAME=omega %if !target-windows %{ -Wl,-Bsymbolic,-z,defs %} -fuse-ld=lld %S/Inputs/Plugin.cpp -o %t.omega.so
// DEFINE: %{run} = %s %t %t.alpha.so %t.omega.so
// RUN: %clang -O2 %s -o %t && %check --label=OURS %{run}
// Windows has no such flag, and keeps the DLL whose runtime serves gcc's host.
// RUN: %if !target-windows %{ %clang -O2 -DFLAGS=RTLD_DEEPBIND %s -o %t && %check --label=OURS %{run} %}
// RUN: %if !target-windows %{ gcc -O2 %s -o %t && %check %{run} %}
//
// EXPECT: calls *alpha* = 6000
// EXPECT: calls *omega* = 6000
// EXPECT: rows entry = 1
// EXPECT: path *entry;*omega*;*fail = 6000
// EXPECT: calls *::loaded = 2..
// EXPECT: calls *::unloaded = 2..
// EXPECT: files = 1
// EXPECT-OURS: path user;use;entry;*alpha*;callback = 6000

#define _GNU_SOURCE
#include "TestProgram.h"

#include <dlfcn.h>

#ifndef FLAGS
#define FLAGS RTLD_LOCAL
#endif

LEAF(callback)

ROW void use(const char *Path) {
  void *Library = dlopen(Path, RTLD_LAZY | FLAGS);
  REQUIRE(Library);
  void (*Entry)(void (*)(void)) = dlsym(Library, "entry");
  for (int I = 0; I < 100; ++I)
    Entry(callback);
  REQUIRE(dlclose(Library) == 0);
}

ROW void *user(void *Arguments) {
  char **Argv = Arguments;
  for (int Round = 0; Round < 20; ++Round) {
    use(Argv[1]);
    use(Argv[2]);
  }
  callForMs(callback, 10);
  return NULL;
}

int main(int Argc, char **Argv) {
#ifdef _WIN32
  // Each thread that has thrown calls into it as it ends.
  REQUIRE(dlopen("libstdc++-6.dll", RTLD_NOW));
#endif
  pthread_join(startThread(user, Argv), NULL);
  pthread_t First = startThread(user, Argv);
#ifdef _WIN32
  // Wine crashes even a plain build that unloads while another thread throws.
  pthread_join(First, NULL);
  pthread_join(startThread(user, Argv), NULL);
#else
  pthread_join(startThread(user, Argv), NULL);
  pthread_join(First, NULL);
#endif
  REQUIRE(dlopen(Argv[1], RTLD_LAZY | RTLD_NOLOAD) == NULL);
}
