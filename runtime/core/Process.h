// The state that all threads share. It changes only under the ProcessLock,
// unless a field says otherwise.

#ifndef PPPROFILER_CORE_PROCESS_H
#define PPPROFILER_CORE_PROCESS_H

#include "AddressMap.h"
#include "Arena.h"
#include "Catalog.h"
#include "Cells.h"
#include "Clock.h"
#include "RecordFile.h"
#include "Recorder.h"
#include "Scratch.h"
#include "Settings.h"

namespace ppprofiler::rt {

struct ThreadKind;

/// How a thread starts.
struct ThreadKindKey {
  const Code *FirstCode;
  /// The id of the node that started it.
  uint64_t Origin;
};

struct ProcessTimes {
  uint64_t CpuNs;
  uint64_t SystemNs;
};

/// One process's profile. It lies in pages that are zeroed in a forked child,
/// which thereby starts one of its own, with the lock free, however it was
/// forked and whatever the other threads were doing.
struct Recording {
  /// Zero until the file is open. Whatever has another is from before a fork.
  uint32_t Generation;
  /// Changes whenever recording stops, starts or is reset, and when a recorder
  /// wants every thread off its fast path.
  uint32_t Epoch;
  uint32_t Lock;
  bool Failed;
  /// Whatever is mapped at Process::Mapped is no other process's.
  bool HasLeftParent;
  int Pid;
  RecordFile File;
  format::ProcessRecord *Record;
  format::Id LastId;
  Thread *Threads;
  uint32_t ThreadCount;
  Map<ThreadKindKey, ThreadKind> ThreadKinds;
  /// The ended threads that count against the limit on those kept apart.
  uint32_t EndedApart;
  /// The threads' memory, which counts against Settings::MaxSize.
  uint64_t ThreadBytes;
  /// The part of the file that does not, as it has a bound of its own.
  uint64_t HistoryBytes;
  /// All that have a record, the newest first.
  const struct HeapOwner *HeapOwners;
  /// The last format::ProcessRecord::Request that has been served.
  uint32_t ServedRequest;
  /// One thread at a time serves them, and no other waits for it.
  bool IsServingRequest;
  /// The system's figures: what is no part of the profile, and what they were
  /// when recording stopped.
  ProcessTimes SkippedTimes;
  ProcessTimes TimesAtStop;
  bool HasSkippedTime;
  /// Samples that are missed are a loss only once some time depends on them.
  bool NeedsSamples;
  bool HasMissedSamples;

  /// Needs no lock.
  format::Id newId() {
    return __atomic_add_fetch(&LastId, 1, __ATOMIC_RELAXED);
  }

  /// Makes the report say what it lacks. Needs no lock.
  void noteLoss(format::Loss What) {
    if (Record && !(Record->Losses & What))
      __atomic_or_fetch(&Record->Losses, What, __ATOMIC_RELAXED);
  }
  void noteMissedSamples() {
    HasMissedSamples = true;
    if (NeedsSamples)
      noteLoss(format::LossSamples);
  }
};

/// What a forked child inherits.
struct Process {
  /// These three are set once, before IsOn.
  Recording *Current = nullptr;
  Recorder *Mode = nullptr;
  /// For a sample that finds hasOutsideRequest, with where it has interrupted.
  void (*ServeOutsideRequest)(uintptr_t Address) = nullptr;
  /// What the heap holds; null until it is followed.
  const uint64_t *HeapBytes = nullptr;
  /// False in mode off, and for good once a recording could not begin.
  bool IsOn = false;
  int FirstPid = 0;
  /// Counted across forks, so that a child's never equal its parent's.
  uint32_t Generations = 0;
  uint32_t Epochs = 0;
  RecordingClock Clock;
  Arena Memory = {};
  Catalog Known = {};
  AddressMap Labels = {};
  Settings Chosen;
  Bytes Name;
  Bytes StartDirectory;
  os::FileIdentity StartRoot = {};
  Bytes Command;
  /// Absolute and terminated, once the output file exists.
  Bytes OutputPath;
  Mapping Mapped = {};
  ScratchBlocks Scratch = {};
  CellTables Cells = {};
  /// What each of its recordings starts with.
  uint32_t FirstFlags = 0;
  uint32_t FirstLosses = 0;

  Recording &recording() const { return *Current; }
  /// For the maps that all threads share. Needs the ProcessLock.
  void *allocateMemory(size_t Size);
  bool isCounting() const { return IsOn && !Clock.isStopped(); }
  void beginEpoch() { Current->Epoch = ++Epochs; }

  /// A vfork child shares all memory with its parent, and must leave the
  /// parent's timers and ending alone.
  bool isRecordingProcess() const;
};

/// In a forked child, the first call keeps the running functions from counting
/// in the parent's file. It does nothing otherwise, and needs no lock.
void leaveParent(Process &P);

/// Begins the recording at the first instrumented call. Needs the ProcessLock.
bool ensureRecording(Process &P);

// For Recorder::beginRecording. Each writes the process's record.

/// Creates the profile, for up to Capacity bytes if the limits allow.
bool openProfile(Process &P, format::Mode Mode, uint64_t Capacity,
                 RecordFile::Holds Contents = RecordFile::Holds::Records);
/// For a recorder that has another kind of file.
bool openProfileInMemory(Process &P, uint64_t Capacity);

/// Room for the names of functions, and for their counts past the cap.
inline constexpr uint64_t LeastCapacity = 16 * Megabyte;

/// Gives back address space that the program is about to need. Call it while
/// Uninterrupted.
void fitIntoLimits(Process &P, bool WillLockMemory);

} // namespace ppprofiler::rt

#endif
