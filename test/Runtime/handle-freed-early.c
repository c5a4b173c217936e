// A detached thread may free the place of its own handle before pthread_create
// has returned to its creator.
//
// Who starts a thread is not recorded on Windows.
// UNSUPPORTED: target-windows
// RUN: %clang -O2 -Wl,--wrap=pthread_create %s -o %t && %check %s %t
//
// EXPECT: calls serve = 1

#include "TestProgram.h"

#include <semaphore.h>
#include <sys/mman.h>

static sem_t Freed;

int realCreate(pthread_t *, const pthread_attr_t *, void *(*)(void *),
               void *) __asm__("__real_pthread_create");
int slowCreate(pthread_t *, const pthread_attr_t *, void *(*)(void *),
               void *) __asm__("__wrap_pthread_create");

int slowCreate(pthread_t *Handle, const pthread_attr_t *Attributes,
               void *(*Start)(void *), void *Argument) {
  int Error = realCreate(Handle, Attributes, Start, Argument);
  sem_wait(&Freed);
  return Error;
}

ROW void *serve(void *Job) {
  munmap(Job, sizeof(pthread_t));
  sem_post(&Freed);
  return NULL;
}

int main(void) {
  sem_init(&Freed, 0, 0);
  pthread_t *Job = mmap(NULL, sizeof(*Job), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pthread_create(Job, NULL, serve, Job);
}
