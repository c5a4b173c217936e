// A server whose four workers handle 20,000 requests. One request needs the
// routing table just when another thread takes 40 ms to reload it.

#include <atomic>
#include <chrono>
#include <cstdio>
#include <future>
#include <mutex>
#include <pthread.h>
#include <string>
#include <thread>
#include <vector>

#define NOINLINE __attribute__((noinline))

static constexpr int Requests = 20000;
static constexpr int RequestWithNewRoute = 12000;

static std::atomic<int> NextRequest;
static std::atomic<unsigned> Checksum;
static std::mutex RoutesLock;
static unsigned Routes;
static std::promise<void> ReloadWanted;
static std::future<void> ReloadSignal = ReloadWanted.get_future();
static std::atomic<bool> Reloading;

NOINLINE static unsigned parseRequest(int Number) {
  std::string Text = "GET /item/" + std::to_string(Number);
  unsigned Hash = 0;
  for (int Round = 0; Round < 400; ++Round)
    for (char Letter : Text)
      Hash = Hash * 31 + Letter;
  return Hash;
}

NOINLINE static unsigned findRoute(unsigned Path) {
  std::lock_guard<std::mutex> Guard(RoutesLock);
  return Path ^ Routes;
}

NOINLINE static void sendReply(unsigned Route) { Checksum += Route; }

NOINLINE static void handleRequest(int Number) {
  unsigned Path = parseRequest(Number);
  sendReply(Number == RequestWithNewRoute ? findRoute(Path) : Path);
}

NOINLINE static unsigned readRouteFile() {
  std::this_thread::sleep_for(std::chrono::milliseconds(40));
  return 42;
}

NOINLINE static void reloadRoutes() {
  std::lock_guard<std::mutex> Guard(RoutesLock);
  Reloading = true;
  Routes = readRouteFile();
}

NOINLINE static void watchRoutes() {
  pthread_setname_np(pthread_self(), "reloader");
  ReloadSignal.wait();
  reloadRoutes();
}

NOINLINE static void serve() {
  pthread_setname_np(pthread_self(), "worker");
  for (int Number = NextRequest++; Number < Requests; Number = NextRequest++) {
    // Stages the coincidence that a real server meets once in a while.
    if (Number == RequestWithNewRoute) {
      ReloadWanted.set_value();
      while (!Reloading)
        std::this_thread::yield();
    }
    handleRequest(Number);
    // The wait for the next request.
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

int main() {
  std::vector<std::thread> Threads;
  Threads.emplace_back(watchRoutes);
  for (int Worker = 0; Worker < 4; ++Worker)
    Threads.emplace_back(serve);
  for (std::thread &Running : Threads)
    Running.join();
  std::printf("%d requests, checksum %u\n", Requests, Checksum.load());
}
