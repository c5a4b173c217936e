// The program that recorded the files in version-*, at -O2 and the source
// level. Those named locks* are from locks.c.

#include <cstdlib>
#include <ppprofiler.h>
#include <pthread.h>
#include <unistd.h>

#define ROW __attribute__((noinline, disable_tail_calls))

static volatile unsigned Sink;

__attribute__((always_inline)) static inline void inlinedLoop(unsigned Steps) {
  for (unsigned Step = 0; Step < Steps; ++Step)
    Sink = Sink * 3 + Step;
}

static unsigned tiny(unsigned Value) { return Value + 1; }

ROW static void hot(unsigned Steps) { inlinedLoop(tiny(tiny(Steps))); }

ROW static unsigned fibonacci(unsigned N) {
  Sink = N < 2 ? N : fibonacci(N - 1) + fibonacci(N - 2);
  return Sink;
}

ROW static void *nap(void *) {
  pthread_setname_np(pthread_self(), "sleeper");
  usleep(20000);
  return nullptr;
}

int main(int Argc, char **Argv) {
  pthread_t Sleeper;
  pthread_create(&Sleeper, nullptr, nap, nullptr);
  {
    ppprofiler::Region Phase("hot phase");
    for (int Call = std::atoi(Argv[1]); Call > 0; --Call)
      hot(Argc * 10);
  }
  fibonacci(6);
  pthread_join(Sleeper, nullptr);
}
