// What is not recorded on Windows is refused or marked, and never shown as zero.
//
// RUN: %clang -O2 %s -o %t && PPPROFILER_HEAP=on %t
// RUN: %ppprofiler report | FileCheck %s --check-prefix=HEAP
// RUN: %ppprofiler report --format=json > report.json
// RUN: not grep -E '"((self|total)_(cpu|wait)_ns|runnable_ns|blocked_ns|peak_bytes|leaked_bytes)": *[0-9]' report.json
// RUN: for command in heap locks 'report --metric=cpu' 'report --metric=wait'; do \
// RUN:   not %ppprofiler $command 2>&1 | grep -E 'Windows|on Linux' || exit; done
// RUN: %ppprofiler tree --stitch 2>&1 | grep 'from Windows does not say who started'
// RUN: %ppprofiler threads | FileCheck %s --check-prefix=THREADS
//
// HEAP: the heap cannot be tracked
// THREADS: ? ? thread
// THREADS: ? means not recorded
//
// A copy says the same.
// RUN: %ppprofiler merge -o copy.ppp ppprofile.*.ppp && not %ppprofiler locks copy.ppp 2>&1 | grep Windows
//
// What code with probes allocates by name is counted all the same.
// RUN: %check --modes=profile %s %t
// EXPECT: allocations worker = 2
// EXPECT: allocated_bytes worker = 300

#include "TestProgram.h"

static pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;
static void *volatile Kept;

ROW void *worker(void *Unused) {
  pthread_mutex_lock(&Lock);
  Kept = malloc(100);
  Kept = HeapAlloc(GetProcessHeap(), 0, 200);
  return NULL;
}

int main(void) {
  pthread_mutex_lock(&Lock);
  pthread_t Worker = startThread(worker, NULL);
  sleepMs(30);
  pthread_mutex_unlock(&Lock);
  return pthread_join(Worker, NULL);
}
