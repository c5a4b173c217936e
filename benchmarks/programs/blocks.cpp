// Mostly allocates: it builds and drops trees of strings, and leaks a few.

#include "Workload.h"

#include <cstdio>
#include <map>
#include <string>
#include <vector>

using Index = std::map<std::string, std::vector<long>>;

static Index buildIndex(long Seed) {
  Index Words;
  for (long Place = 0; Place < 40000; ++Place)
    Words["a word of some length, " + std::to_string(Place * Seed % 20011)]
        .push_back(Place);
  return Words;
}

int main(int Argc, char **Argv) {
  size_t Sum = 0;
  for (long Unit = unitsOfWork(Argc, Argv); Unit > 0; --Unit) {
    static Index *volatile Leaked;
    Leaked = new Index(buildIndex(Unit));
    Sum += Leaked->size();
    if (Unit % 2)
      delete Leaked;
  }
  std::printf("%zu\n", Sum);
}
