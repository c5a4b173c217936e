// Tasks that await each other, throw, and are destroyed while suspended. A
// suspended task is not charged, and adopts no calls.
//
// RUN: %clangxx -std=c++20 -O0 %s -o %t && %check %s %t
// RUN: %clangxx -std=c++20 -O2 %s -o %t && %check --modes=profile,trace %s %t
// RUN: %clangxx -std=c++20 -O2 %source_level %s -o %t && %check --modes=profile,trace %s %t
// RUN: %if llvm-19 %{ %clangxx -std=c++20 -O2 -flto=thin -fuse-ld=lld %s -o %t && %check --modes=profile %s %t %}
// RUN: %clangxx -std=c++20 -O2 %source_level -c %s -o %t.o
// RUN: %clangxx %t.o %own_hooks -o %t && %t
//
// EXPECT: calls step = 7
// EXPECT: calls fail = 1
// EXPECT: calls recovered = 1
// EXPECT: calls released = 2
// EXPECT: path main;*child*;step = 7
// EXPECT: path main;idle = 3
// EXPECT: total idle = 140..
// EXPECT: total parent* = ..wall-140

#include "TestProgram.h"

#include <coroutine>

static std::coroutine_handle<> Parked;

struct Park : std::suspend_always {
  static void await_suspend(std::coroutine_handle<> Self) { Parked = Self; }
};

struct Task {
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct ResumeWaiter : std::suspend_always {
    static std::coroutine_handle<> await_suspend(Handle Self) noexcept {
      return Self.promise().Waiter;
    }
  };

  struct promise_type {
    std::coroutine_handle<> Waiter = std::noop_coroutine();
    bool Failed = false;
    Task get_return_object() { return {Handle::from_promise(*this)}; }
    static std::suspend_always initial_suspend() { return {}; }
    static ResumeWaiter final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { Failed = true; }
  };

  Handle Frame;
  ~Task() { Frame.destroy(); }
  static bool await_ready() { return false; }
  Handle await_suspend(std::coroutine_handle<> Waiter) const {
    Frame.promise().Waiter = Waiter;
    return Frame;
  }
  bool await_resume() const { return Frame.promise().Failed; }
};

LEAF(step)
LEAF(recovered)
LEAF(released)
ROW void fail() { throw 1; }
ROW void idle() { sleepMs(50); }

struct Guard {
  ~Guard() { released(); }
};

static volatile int Steps = 2;

static Task child(bool Fails) {
  const Guard Local;
  if (Fails) {
    step();
    fail();
  }
  for (;;) {
    for (int I = 0; I < Steps; ++I)
      step();
    co_await Park();
  }
}

static Task parent() {
  if (co_await child(true))
    recovered();
  co_await child(false);
}

int main() {
  const Task Root = parent();
  Parked = Root.Frame;
  for (int I = 0; I < 3; ++I) {
    Parked.resume();
    idle();
  }
}
