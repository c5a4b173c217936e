// A large profile: `paths DEPTH` takes about 2^DEPTH different call paths.

#include "Workload.h"

#include <cstdio>

static long Calls;

template <int Layer, bool Side>
__attribute__((noinline)) static void branch(long Depth) {
  if constexpr (Layer < 24) {
    if (Depth > 1) {
      branch<Layer + 1, false>(Depth - 1);
      branch<Layer + 1, true>(Depth - 1);
    }
  }
  ++Calls;
}

int main(int Argc, char **Argv) {
  branch<0, false>(unitsOfWork(Argc, Argv));
  std::printf("%ld\n", Calls);
}
