// A library without probes, which does for a program what the runtime must cope
// with.

#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

int librarySigaltstack(const stack_t *New, stack_t *Old) {
  return sigaltstack(New, Old);
}

int libraryForbidCounter(void) { return prctl(PR_SET_TSC, PR_TSC_SIGSEGV); }

static void *idle(void *Unused) {
  for (;;)
    pause();
}

pthread_t libraryStartThread(void) {
  pthread_t Thread;
  pthread_create(&Thread, NULL, idle, NULL);
  return Thread;
}

int libraryCancel(pthread_t Thread) {
  void *Result = NULL;
  pthread_cancel(Thread);
  pthread_join(Thread, &Result);
  return Result == PTHREAD_CANCELED;
}
