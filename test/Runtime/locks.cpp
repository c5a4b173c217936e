// A wait for a lock is shown at its line, with the line that ended it.
//
// Locks are not recorded on Windows.
// UNSUPPORTED: target-windows
// RUN: for flags in -O0 -O2 '-O2 %light'; do rm -f *.ppp; \
// RUN:   %clangxx $flags %s -o %t && %t && %ppprofiler locks | FileCheck %s --implicit-check-not=alone || exit; done

#include "TestProgram.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>
#include <thread>

static std::mutex Plain;
static std::shared_mutex Shared;
static std::condition_variable Ready;
static std::atomic<bool> IsHeld;
static bool IsReady;

NO_ROW static void hold(long Ms) {
  IsHeld = true;
  sleepMs(Ms);
}

ROW void alone() {
  static std::recursive_mutex Nested;
  std::lock_guard Held(Plain);
  std::lock_guard Outer(Nested);
  std::lock_guard Inner(Nested);
}

// CHECK:      waiter, and who held the lock
// CHECK-NEXT: 1 {{.*}} mutex lookUp locks.cpp:[[#@LINE+1]]
ROW void lookUp() { std::lock_guard Held(Plain); }

// CHECK-NEXT: 1 {{.*}} held by rebuild locks.cpp:
ROW void rebuild() {
  std::lock_guard Held(Plain);
  hold(600);
}

// CHECK: 1 {{.*}} read lock reader locks.cpp:[[#@LINE+1]]
ROW void reader() { std::shared_lock Held(Shared); }

// CHECK-NEXT: 1 {{.*}} held by slowWriter
ROW void slowWriter() {
  std::unique_lock Held(Shared);
  hold(350);
}

// On a busy core, a row for the time in which the lock changed hands may follow.
// CHECK: 1 {{.*}} write lock writer locks.cpp:[[#@LINE+1]]
ROW void writer() { std::unique_lock Held(Shared); }

// CHECK-NEXT: 1 {{.*}} held by slowReader
ROW void slowReader() {
  std::shared_lock Held(Shared);
  hold(150);
}

// CHECK:      longest hold lock held longest by
// CHECK-NEXT: 1 >{{.*}} Plain rebuild
// CHECK-NEXT: 2 >{{.*}} Shared slowWriter

// CHECK:      waiter, and who woke it
// CHECK-NEXT: condition consume locks.cpp:
ROW void consume() {
  std::unique_lock Held(Plain);
  Ready.wait(Held, [] { return IsReady; });
}

// CHECK-NEXT: woken by produce locks.cpp:[[#@LINE+7]]
ROW void produce() {
  hold(150);
  {
    std::lock_guard Held(Plain);
    IsReady = true;
  }
  Ready.notify_one();
}

static void contend(void (*Holder)(), void (*Waiter)()) {
  IsHeld = false;
  std::thread Other(Holder);
  while (!IsHeld)
    sleepMs(1);
  Waiter();
  Other.join();
}

int main() {
  for (int I = 0; I < 10000; ++I)
    alone();
  contend(rebuild, lookUp);
  contend(slowWriter, reader);
  contend(slowReader, writer);
  contend(produce, consume);
}
