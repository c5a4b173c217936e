// Does what each line of its input says, and then answers. So a test knows its
// counts, and the order of its phases, however busy the machine is.

#include "TestProgram.h"

#include <ppprofiler.h>

static volatile unsigned Sink;
static void *volatile Kept;
static pthread_mutex_t Table = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t Taken;

NO_ROW static inline void spin(int Steps) {
  for (int I = 0; I < Steps; ++I)
    Sink += I;
}

ROW static void warmUp(void) { spin(200); }
ROW static void evict(void) { spin(201); }
ROW static void rebuild(void) { spin(202); }
ROW static void answer(void) { spin(203); }
ROW static void nap(long Ms) { sleepMs(Ms); }
ROW static void syncJournal(long Ms) { sleepMs(Ms); }

ROW static void *reload(void *Ms) {
  pthread_mutex_lock(&Table);
  pthread_barrier_wait(&Taken);
  sleepMs((long)Ms);
  pthread_mutex_unlock(&Table);
  EFFECT();
  return NULL;
}

ROW static void lookUp(void) {
  pthread_mutex_lock(&Table);
  spin(100);
  pthread_mutex_unlock(&Table);
  EFFECT();
}

ROW static void serve(long RebuildMs, long SyncMs) {
  ppprofiler_region_begin("request");
  lookUp();
  if (RebuildMs)
    callForMs(rebuild, RebuildMs);
  if (SyncMs)
    syncJournal(SyncMs);
  ppprofiler_region_end();
}

ROW static void serveDuringReload(long Ms) {
  pthread_barrier_init(&Taken, NULL, 2);
  pthread_t Reloader = startThread(reload, (void *)Ms);
  pthread_barrier_wait(&Taken);
  serve(0, 0);
  pthread_join(Reloader, NULL);
}

// Each level doubles the paths, and the bits of a number choose one.
#define LEVEL(Name, Next)                                                      \
  ROW static void Name##Left(unsigned Bits) { Next(Bits); }                    \
  ROW static void Name##Right(unsigned Bits) {                                 \
    Next(Bits);                                                                \
    EFFECT();                                                                  \
  }                                                                            \
  ROW static void Name(unsigned Bits) {                                        \
    (Bits & 1 ? Name##Left : Name##Right)(Bits >> 1);                          \
  }
ROW static void bottom(unsigned Bits) { spin(200 + (int)(Bits & 1)); }
LEVEL(j, bottom)
LEVEL(i, j)
LEVEL(h, i)
LEVEL(g, h)
LEVEL(f, g)
LEVEL(e, f)
LEVEL(d, e)
LEVEL(c, d)
LEVEL(b, c)
LEVEL(a, b)
ROW static void wander(void) { a((unsigned)rand()); }
ROW static void lateCallee(void) { callForMs(evict, 200); }
ROW static void lateCaller(void) {
  lateCallee();
  EFFECT();
}

ROW static void *doze(void *Unused) {
  for (;;)
    usleep(500);
  return Unused;
}

ROW static void remember(void) { Kept = malloc(1000); }
ROW static void churn(void) { free(Kept = malloc(1000)); }

ROW static void fillCache(void) {
  static void *Cache[100];
  static unsigned Next;
  free(Cache[++Next % 100]);
  Cache[Next % 100] = malloc(1000);
}

ROW static void forget(void) { free(Kept); }

int main(void) {
  char Word[16];
  long N = 0;
  while (scanf("%15s %ld", Word, &N) == 2) {
    if (same(Word, "warm"))
      callForMs(warmUp, N);
    else if (same(Word, "evict"))
      callForMs(evict, N);
    else if (same(Word, "nap"))
      nap(N);
    else if (same(Word, "rebuild"))
      serve(N, 0);
    else if (same(Word, "sync"))
      serve(0, N);
    else if (same(Word, "reload"))
      serveDuringReload(N);
    else if (same(Word, "wander"))
      callForMs(wander, N);
    else if (same(Word, "late"))
      lateCaller();
    else
      while (N--) {
        if (same(Word, "answer"))
          answer();
        else if (same(Word, "request"))
          serve(0, 0);
        else if (same(Word, "doze"))
          startThread(doze, NULL);
        else if (same(Word, "remember"))
          remember();
        else if (same(Word, "churn"))
          churn();
        else if (same(Word, "cache"))
          fillCache();
        else if (same(Word, "forget"))
          forget();
      }
    puts("done");
    fflush(stdout);
    while (same(Word, "forever"))
      answer();
  }
}
