// A hot, short function is charged for its one long wait, whatever it waits
// on, and its equally hot neighbour is not.
//
// RUN: %clangxx -O2 %s -o %t && %check --modes=profile,trace %s %t
// RUN: %clangxx -O0 -D_FILE_OFFSET_BITS=64 %s -o %t && %check --modes=profile %s %t
//
// EXPECT: total onMutex = 50..
// EXPECT: total onCondition = 50..
// EXPECT: total onPipe = 50..
// EXPECT-LINUX: total onStream = 50..
// EXPECT: total onChrono = 50..
// EXPECT-LINUX: total onFuture = 50..
// EXPECT-LINUX: total neighbour = ..wall-500
// EXPECT-WINDOWS: total neighbour = ..wall-300

#include "TestProgram.h"

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

constexpr std::chrono::milliseconds Wait(100);

static std::timed_mutex Held;
static int Pipe[2];

LEAF(neighbour)

ROW void onMutex(bool Waits) {
  if (Waits)
    REQUIRE(!Held.try_lock_for(Wait));
}

ROW void onCondition(bool Waits) {
  static std::mutex Mutex;
  static std::condition_variable Never;
  std::unique_lock Lock(Mutex);
  if (Waits)
    Never.wait_for(Lock, Wait, [] { return false; });
}

ROW void onPipe(bool Waits) {
  char Byte;
  if (Waits) {
    std::thread Writer([] {
      sleepMs(Wait.count());
      REQUIRE(write(Pipe[1], "x", 1) == 1);
    });
    Writer.detach();
    REQUIRE(read(Pipe[0], &Byte, 1) == 1);
  }
}

ROW void onStream(bool Waits) {
#ifndef _WIN32
  if (Waits) {
    FILE *Slow = popen("sleep 0.1", "r");
    REQUIRE(fgetc(Slow) == EOF && pclose(Slow) == 0);
  }
#endif
}

ROW void onChrono(bool Waits) {
  if (Waits)
    std::this_thread::sleep_for(Wait);
}

ROW void onFuture(bool Waits) {
// Clang cannot link this with MinGW's libstdc++.
#ifndef _WIN32
  if (Waits)
    std::async(std::launch::async, sleepMs, Wait.count()).get();
#endif
}

int main() {
  REQUIRE(pipe(Pipe) == 0);
  std::thread([] { Held.lock(); }).join();
  for (auto *Function :
       {onMutex, onCondition, onPipe, onStream, onChrono, onFuture}) {
    for (int I = 0; I < 50000; ++I) {
      Function(I == 40000);
      neighbour();
    }
  }
}
