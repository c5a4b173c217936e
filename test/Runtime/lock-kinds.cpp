// Whatever the lock is built of, threads that queue behind a slow holder blame
// it, and not each other. Each lock is behind a wrapper of the project's own.
//
// Locks are not recorded on Windows.
// UNSUPPORTED: target-windows
// RUN: %clangxx -std=c++20 -O2 %s -o default && %clangxx -std=c++20 -O0 %light %s -o light
// RUN: for program in default light; do \
// RUN:   for kind in plain robust inheriting timed shared; do \
// RUN:     PPPROFILER_FILE=p.ppp ./$program $kind && %ppprofiler locks p.ppp | FileCheck --check-prefix=HELD %s || exit; done; \
// RUN:   for kind in posix-semaphore atomic monitor; do \
// RUN:     PPPROFILER_FILE=p.ppp ./$program $kind && %ppprofiler locks p.ppp | FileCheck --check-prefix=WOKEN %s || exit; done; \
// RUN: done
//
// HELD:       waiter, and who held the lock
// HELD-NEXT:  victim > acquire
// HELD-NEXT:  held by culprit > release
// WOKEN:      waiter, and who woke it
// WOKEN-NEXT: victim > acquire
// WOKEN-NEXT: woken by culprit > release

#include "TestProgram.h"

#include <atomic>
#include <semaphore.h>

static const char *Kind;
static pthread_mutex_t Mutex;
static pthread_cond_t Freed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t Shared = PTHREAD_RWLOCK_INITIALIZER;
static sem_t Semaphore;
static std::atomic<int> IsTaken;
static std::atomic<int> Queued;

ROW void acquire() {
  if (same(Kind, "shared")) {
    pthread_rwlock_wrlock(&Shared);
  } else if (same(Kind, "posix-semaphore")) {
    sem_wait(&Semaphore);
  } else if (same(Kind, "atomic")) {
    while (IsTaken.exchange(1))
      IsTaken.wait(1);
  } else if (same(Kind, "monitor")) {
    pthread_mutex_lock(&Mutex);
    while (IsTaken.exchange(1))
      pthread_cond_wait(&Freed, &Mutex);
    pthread_mutex_unlock(&Mutex);
  } else if (same(Kind, "timed")) {
    timespec Until = {time(nullptr) + 1000, 0};
    pthread_mutex_timedlock(&Mutex, &Until);
  } else {
    pthread_mutex_lock(&Mutex);
  }
}

ROW void release() {
  if (same(Kind, "shared")) {
    pthread_rwlock_unlock(&Shared);
  } else if (same(Kind, "posix-semaphore")) {
    sem_post(&Semaphore);
  } else if (same(Kind, "atomic")) {
    IsTaken = 0;
    IsTaken.notify_one();
  } else if (same(Kind, "monitor")) {
    pthread_mutex_lock(&Mutex);
    IsTaken = 0;
    pthread_mutex_unlock(&Mutex);
    pthread_cond_signal(&Freed);
  } else {
    pthread_mutex_unlock(&Mutex);
  }
}

ROW void *victim(void *) {
  ++Queued;
  acquire();
  release();
  return nullptr;
}

ROW void culprit() {
  pthread_t Others[4];
  acquire();
  for (pthread_t &Each : Others)
    Each = startThread(victim, nullptr);
  while (Queued < 4)
    sleepMs(1);
  sleepMs(400);
  release();
  for (pthread_t Each : Others)
    pthread_join(Each, nullptr);
}

int main(int, char **Arguments) {
  Kind = Arguments[1];
  pthread_mutexattr_t Attributes;
  pthread_mutexattr_init(&Attributes);
  if (same(Kind, "robust"))
    pthread_mutexattr_setrobust(&Attributes, PTHREAD_MUTEX_ROBUST);
  if (same(Kind, "inheriting"))
    pthread_mutexattr_setprotocol(&Attributes, PTHREAD_PRIO_INHERIT);
  // An emulator may lack either.
  if (pthread_mutex_init(&Mutex, &Attributes))
    pthread_mutex_init(&Mutex, nullptr);
  sem_init(&Semaphore, 0, 1);
  culprit();
}
