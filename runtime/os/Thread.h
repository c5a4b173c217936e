// Threads, and keeping them and their signal handlers out of each other's way.

#ifndef PPPROFILER_OS_THREAD_H
#define PPPROFILER_OS_THREAD_H

#include <stdint.h>

namespace ppprofiler::rt::os {

int threadId();

/// What the thread's creator was given for it.
uintptr_t threadHandle();
/// Whether no code will ever run on that thread of this process again.
bool threadIsGone(int Tid);

/// Padded with zero bytes. A name that cannot be read is left as it was.
using ThreadName = char[16];
void readThreadName(ThreadName &Name);
void readThreadName(int Tid, ThreadName &Name);

/// What the system has counted of the calling thread; zeros if it does not.
struct ThreadCounts {
  /// How often it has given up its core to wait, and had it taken away.
  uint64_t Sleeps;
  uint64_t Preemptions;
  uint64_t Faults;
  /// Its time in the kernel, which the system estimates from its ticks.
  uint64_t SystemNs;
};
ThreadCounts threadCounts();

/// Sets what a watched thread calls as it ends. Both functions use libc.
void setThreadEndHandler(void (*Handler)(void *));
void watchThisThread();

/// Sleeps while Word holds Expected, for at most MostMs. False if sleeping
/// is not allowed.
bool waitOn(uint32_t &Word, uint32_t Expected, uint32_t MostMs = 10);
void wakeOne(uint32_t &Word);

/// While it exists, the thread runs no signal handler but that of a fault. In a
/// sandbox it does nothing.
class SignalsHeld {
public:
  SignalsHeld();
  ~SignalsHeld();
  SignalsHeld(const SignalsHeld &) = delete;
  SignalsHeld &operator=(const SignalsHeld &) = delete;

private:
  [[maybe_unused]] uint64_t OldMask = 0;
  bool IsHeld;
};

} // namespace ppprofiler::rt::os

#endif
