// The modules, functions and probes that the process has met. All of it is
// copied from the program, as libraries come and go.

#ifndef PPPROFILER_PROCESS_CATALOG_H
#define PPPROFILER_PROCESS_CATALOG_H

#include "PairMap.h"
#include "Process.h"
#include "layout/AttachAbi.h"
#include "platform/CodeRange.h"
#include "platform/Processor.h"

namespace ppprofiler::rt {

struct Module;

struct Function : PairKey {
  Bytes Symbol;
  Bytes File;
  Module *Home;
  uint64_t Unit;
  /// Of the machine function that holds its entry probe; zero if unknown.
  uintptr_t CodeStart;
  uint32_t Line;
  uint32_t Flags;
  /// These two belong to the recording of this generation.
  uint32_t Generation;
  format::Id Id;
  format::DurationsRecord *Durations;
  /// Over all threads, which race on them: they only steer what is timed.
  uint64_t FinishedCalls;
  uint64_t FinishedNs;

  bool isRegion() const { return Flags & format::FunctionRegion; }
  bool isInlined() const { return Flags & format::FunctionInlined; }
};

struct Site {
  /// Null for a region. It may be read only while its probe runs.
  const abi::Site *Origin;
  /// The recording in which all its functions have ids.
  uint32_t Generation;
  /// The same if it only enters one row, and decides no jump; else zero.
  uint32_t PlainGeneration;
  uint32_t Flags;
  uint32_t StepCount;
  /// How many rows the steps leave open.
  uint32_t OpenCount;
  /// The function that begins with this probe; empty for other probes.
  CodeRange Code;
  /// For a region, the way from its name to the site.
  PairKey Name;
  /// The function that each step enters, or null where it leaves one.
  Function *Steps[1];
};

/// Null if Probe has yet to go through registerSite in this recording.
inline Site *knownSite(const abi::Site &Probe) {
  auto *Known =
      static_cast<Site *>(__atomic_load_n(&Probe.Known, __ATOMIC_ACQUIRE));
  return Known && __atomic_load_n(&Known->Generation, __ATOMIC_ACQUIRE) ==
                      recording().Generation
             ? Known
             : nullptr;
}
Site *knownRegion(Bytes Name);

// These need the ProcessLock. Null or false means that there is no room.
Site *registerSite(abi::Site &Probe, const ProbeFrame &Frame);
Site *registerRegion(Bytes Name);
/// Gives F an id in this recording, if it has none.
bool recordFunction(Function &F);
void attachModule(const abi::LoadedImage &Image);
void detachModule(const abi::LoadedImage &Image);

bool isInAttachedModule(uintptr_t Address);

/// Tells every module's probes what the process is now recording.
void updateGates();

} // namespace ppprofiler::rt

#endif
