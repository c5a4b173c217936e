// Waits that never end are shown while the process runs and after it is killed,
// and only a cycle is a deadlock.
//
// Locks are not recorded on Windows.
// UNSUPPORTED: target-windows
// RUN: for flags in -O2 '-O2 %light'; do \
// RUN:   %clang $flags %s -o program && rm -f p.ppp live && \
// RUN:   { PPPROFILER_FILE=p.ppp ./program "'%ppprofiler' locks p.ppp > live"; test $? = 137; } && \
// RUN:   FileCheck %s < live && %ppprofiler locks p.ppp | FileCheck %s || exit; done
//
// CHECK:      Deadlock:
// CHECK-DAG:  Credits debitFirst deadlock.c:
// CHECK-DAG:  held by tid {{[0-9]+}}, now in creditFirst
// CHECK-DAG:  Debits creditFirst deadlock.c:
// CHECK-DAG:  held by tid {{[0-9]+}}, now in debitFirst
// CHECK-DAG:  Own twice
// CHECK-DAG:  held by itself
// CHECK:      still waiting for the lock in
// CHECK-DAG:  Debits bystander
// CHECK-DAG:  Abandoned heir
// CHECK-DAG:  held by tid {{[0-9]+}}, which has ended

#include "TestProgram.h"

static pthread_mutex_t Debits = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t Own = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t Abandoned = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t Credits = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t Ready;

ROW void *debitFirst(void *Unused) {
  pthread_mutex_lock(&Debits);
  pthread_barrier_wait(&Ready);
  pthread_rwlock_rdlock(&Credits);
  return Unused;
}

ROW void *creditFirst(void *Unused) {
  pthread_rwlock_wrlock(&Credits);
  pthread_barrier_wait(&Ready);
  pthread_mutex_lock(&Debits);
  return Unused;
}

ROW void *bystander(void *Unused) {
  pthread_barrier_wait(&Ready);
  pthread_mutex_lock(&Debits);
  return Unused;
}

ROW void *twice(void *Unused) {
  pthread_mutex_lock(&Own);
  pthread_barrier_wait(&Ready);
  pthread_mutex_lock(&Own);
  return Unused;
}

ROW void *abandon(void *Unused) {
  pthread_mutex_lock(&Abandoned);
  return Unused;
}

ROW void *heir(void *Unused) {
  pthread_barrier_wait(&Ready);
  pthread_mutex_lock(&Abandoned);
  return Unused;
}

int main(int Count, char **Arguments) {
  void *(*Bodies[])(void *) = {debitFirst, creditFirst, bystander, twice, heir};
  pthread_join(startThread(abandon, NULL), NULL);
  pthread_barrier_init(&Ready, NULL, 6);
  for (int I = 0; I < 5; ++I)
    startThread(Bodies[I], NULL);
  pthread_barrier_wait(&Ready);
  sleepMs(1000);
  REQUIRE(system(Arguments[1]) == 0);
  raise(SIGKILL);
}
