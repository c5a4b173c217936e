// The state that all threads share.

#ifndef PPPROFILER_PROCESS_PROCESS_H
#define PPPROFILER_PROCESS_PROCESS_H

#include "Arena.h"
#include "RecordFile.h"
#include "Settings.h"
#include "platform/Clock.h"

namespace ppprofiler::rt {

struct Thread;
struct TraceBlock;

/// One process's profile. The kernel zeroes it in a forked child, which thereby
/// starts one of its own, however it was forked.
struct Recording {
  /// Zero until the file is open. Whatever has another is from before a fork.
  uint32_t Generation;
  /// Changes when the trace blocks in use must be left.
  uint32_t Epoch;
  uint32_t Lock;
  bool Failed;
  int Pid;
  RecordFile File;
  format::ProcessRecord *Record;
  format::Id LastId;
  Thread *Threads;
  uint32_t ThreadCount;
  Thread *EndedThreads;
  /// The memory of the call trees, which counts against Settings::MaxSize.
  uint64_t TreeBytes;
  /// A fiber has moved between threads. Probes can no longer trust that the
  /// current token is their own thread's, so they all call out.
  bool RowsMigrate;
  /// Full trace blocks, oldest first.
  TraceBlock *OldestBlock;
  TraceBlock *NewestBlock;
  uint64_t TraceBytes;
  uint64_t CpuNsAtReset;
};

/// What a forked child inherits.
struct Process {
  Recording *Current = nullptr;
  Mode RecordingMode = Mode::Off;
  /// A system call filter is in place, so any system call may be fatal.
  bool Sandboxed = false;
  /// The filter also takes the time-stamp counter away.
  bool StrictlySandboxed = false;
  int FirstPid = 0;
  uint32_t Generations = 0;
  uint32_t Epochs = 0;
  uint64_t PausedNs = 0;
  /// On the recording clock; 0 while recording.
  uint64_t StoppedAtNs = 0;
  Arena Memory = {};
  Settings Chosen;
  Bytes Name;
  Bytes StartDirectory;
  Bytes Command;
};

__attribute__((visibility("hidden"))) extern Process TheProcess;

inline Recording &recording() { return *TheProcess.Current; }

inline uint64_t readMonotonic() {
  return readClock(TheProcess.StrictlySandboxed ? CLOCK_MONOTONIC_COARSE
                                                : CLOCK_MONOTONIC);
}

/// The recording clock, which stands still while recording is stopped.
inline uint64_t now() {
  if (uint64_t Stopped = TheProcess.StoppedAtNs)
    return Stopped;
  return readMonotonic() - TheProcess.PausedNs;
}

inline void beginEpoch() { recording().Epoch = ++TheProcess.Epochs; }

inline format::Id newId() {
  return __atomic_add_fetch(&recording().LastId, 1, __ATOMIC_RELAXED);
}

/// Makes the report say what it lacks.
void noteLoss(format::Loss What);

/// Opens the file at the first instrumented call. Needs the ProcessLock.
bool ensureRecording();

/// Gives back address space that the program is about to need. Call it while
/// Uninterrupted.
void fitIntoLimits(bool WillLockMemory);

/// A vfork child shares all memory with its parent, and must leave the parent's
/// timers and ending alone.
bool isRecordingProcess();

} // namespace ppprofiler::rt

#endif
