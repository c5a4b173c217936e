// Code for MSVC has no runtime. With a level it gets the plain hooks, which stay
// balanced through its funclets. It is linked as MinGW's here, and the system's
// msvcrt.dll unwinds it.
//
// RUN: printf 'LIBRARY msvcrt.dll\nEXPORTS\n__CxxFrameHandler3\n_CxxThrowException\n' > unwinder.def
// RUN: llvm-dlltool -m i386:x86-64 -d unwinder.def -l unwinder.a
// RUN: for flags in -O0 -O2; do \
// RUN:   %host_clang --target=x86_64-pc-windows-msvc $flags %source_level -c %s -o msvc.o && \
// RUN:   gcc -fuse-ld=lld msvc.o unwinder.a %own_hooks -o %t && %t || exit; done
//
// RUN: %host_clang --target=x86_64-pc-windows-msvc -O2 -S -emit-llvm %s -o - | \
// RUN:   FileCheck %s --implicit-check-not=ppp_
// CHECK: catchpad

// Microsoft's static library has this table, which nothing here calls through.
extern const void *const TypeInfoTable asm("??_7type_info@@6B@") = nullptr;

static volatile int Released;
static volatile int Caught;

struct Guard {
  ~Guard() { Released = Released + 1; }
};

static void fail() { throw 1; }

static void guarded() {
  const Guard Local;
  fail();
}

static void rethrows() {
  try {
    guarded();
  } catch (int) {
    const Guard Local;
    throw;
  }
}

static void wrongCatch() {
  try {
    rethrows();
  } catch (long) {
    Caught = -1;
  }
}

int main() {
  for (int I = 0; I < 10; ++I) {
    try {
      wrongCatch();
    } catch (int) {
      Caught = Caught + 1;
    }
  }
  return Released == 20 && Caught == 10 ? 0 : 1;
}
