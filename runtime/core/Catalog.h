// The modules and functions that the process has met. All of it is copied from
// the program, as libraries come and go.

#ifndef PPPROFILER_CORE_CATALOG_H
#define PPPROFILER_CORE_CATALOG_H

#include "layout/AttachAbi.h"
#include "layout/CountRecords.h"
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

  /// If so its Id may be read, with no lock.
  bool isRecordedIn(uint32_t Wanted) const {
    return __atomic_load_n(&Generation, __ATOMIC_ACQUIRE) == Wanted;
  }
};

/// A function as an object describes it.
struct FunctionName {
  Bytes Symbol;
  Bytes File;
  uint64_t Unit;
  uint32_t Line;
  bool IsInlined;
};

/// All zero bytes is an empty catalog. Its maps may be searched with no lock.
struct Catalog {
  Module *Modules;
  /// How many have been attached. A later one may lie where another did.
  uint32_t Loads;
  bool HasFlatCode;
  PairMap Functions;
  PairMap Regions;
  /// Code.cpp keeps these three.
  PairMap Codes;
  PairMap Texts;
  PairMap Places;
};

/// Null if no region of that name has been begun.
Function *knownRegion(const Process &P, Bytes Name);

// These need the ProcessLock. Null, zero or false means that there is no room.

Function *internFunction(Process &P, const FunctionName &Name, Module *Home);
Function *internRegion(Process &P, Bytes Name);
bool addTo(PairMap &Map, PairKey &Entry, Process &P);

/// These give it an id in this recording, if it has none.
bool recordFunction(Process &P, Function &F);
format::Id recordModule(Process &P, Module *Home);

void attachModule(Process &P, const abi::LoadedImage &Image);
void detachModule(Process &P, const abi::LoadedImage &Image);

/// Null if no instrumented module is or was there.
Module *moduleAround(const Process &P, uintptr_t Address);

/// Where an address lies.
struct Whereabouts {
  bool IsInModule = false;
  /// The start of its machine function; zero if the unwind tables do not say.
  uintptr_t Start = 0;
  Module *Home = nullptr;
  uintptr_t Bias = 0;
  /// Catalog::Loads when the module was attached.
  uint32_t Load = 0;
};

/// Only a module that is still attached counts.
Whereabouts locate(const Process &P, uintptr_t Address);

/// Tells the probes of ABI 1 whether the process is now recording.
void updateGates(Process &P);

} // namespace ppprofiler::rt

#endif
