// The modules, functions and probes that the process has met. All of it is
// copied from the program, as libraries come and go.

#ifndef PPPROFILER_CORE_CATALOG_H
#define PPPROFILER_CORE_CATALOG_H

#include "layout/AttachAbi.h"
#include "layout/FileFormat.h"
#include "os/Image.h"
#include "support/PairMap.h"

namespace ppprofiler::rt {

struct Module;
struct Process;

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
  /// The same if it only enters one function, and decides no jump; else zero.
  uint32_t PlainGeneration;
  uint32_t Flags;
  uint32_t StepCount;
  /// How many calls the steps leave open.
  uint32_t OpenCount;
  /// The function that begins with this probe; empty for other probes.
  os::CodeRange Code;
  /// For a region, the way from its name to the site.
  PairKey Name;
  /// The function that each step enters, or null where it leaves one.
  Function *Steps[1];
};

/// All zero bytes is an empty catalog.
struct Catalog {
  Module *Modules;
  /// From then on, a new library may have the addresses of an old one.
  bool HasDetached;
  PairMap Functions;
  PairMap Regions;
};

/// Null if Probe has yet to go through registerSite in this recording.
Site *knownSite(const Process &P, const abi::Site &Probe);
Site *knownRegion(const Process &P, Bytes Name);

// These need the ProcessLock. Null or false means that there is no room.
Site *registerSite(Process &P, abi::Site &Probe, uintptr_t ProbeAddress);
Site *registerRegion(Process &P, Bytes Name);
/// Gives F an id in this recording, if it has none.
bool recordFunction(Process &P, Function &F);
void attachModule(Process &P, const abi::LoadedImage &Image);
void detachModule(Process &P, const abi::LoadedImage &Image);

bool isInAttachedModule(const Process &P, uintptr_t Address);

/// Tells every module's probes what the process is now recording.
void updateGates(Process &P);

} // namespace ppprofiler::rt

#endif
