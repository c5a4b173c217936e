// What the C and C++ workloads share. Each takes a number of units of work as
// its first argument, and prints a result that depends on all of that work.

#ifndef PPPROFILER_BENCHMARKS_WORKLOAD_H
#define PPPROFILER_BENCHMARKS_WORKLOAD_H

#include <stdint.h>
#include <stdlib.h>

static inline long unitsOfWork(int Argc, char **Argv) {
  return Argc > 1 ? strtol(Argv[1], NULL, 10) : 20;
}

/// Where nextRandom starts. BENCH_SEED gives a run another input.
static inline uint64_t firstSeed(void) {
  const char *Given = getenv("BENCH_SEED");
  return Given ? strtoull(Given, NULL, 10) : 1;
}

/// A number below Limit. The sequence is the same on every machine.
static inline uint32_t nextRandom(uint64_t *State, uint32_t Limit) {
  *State = *State * 6364136223846793005ULL + 1442695040888963407ULL;
  return (uint32_t)(*State >> 33) % Limit;
}

#endif
