// The program that recorded version-*/locks*, at -O2. It leaves the
// records that sample.cpp does not: of locks, and of calls through a pointer.

#include <pthread.h>
#include <unistd.h>

#define ROW __attribute__((noinline, disable_tail_calls))

static pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;
static volatile unsigned Sink;

ROW static void even(void) { Sink += 2; }
ROW static void odd(void) { Sink += 1; }
static void (*volatile Handlers[])(void) = {even, odd, odd};

ROW static void *waiter(void *Unused) {
  pthread_mutex_lock(&Lock);
  for (unsigned Step = 0; Step < 300; ++Step)
    Handlers[Step % 3]();
  pthread_mutex_unlock(&Lock);
  return Unused;
}

ROW static void holder(pthread_t *Other) {
  pthread_mutex_lock(&Lock);
  pthread_create(Other, NULL, waiter, NULL);
  usleep(50000);
  pthread_mutex_unlock(&Lock);
}

int main(void) {
  pthread_t Other;
  holder(&Other);
  pthread_join(Other, NULL);
}
