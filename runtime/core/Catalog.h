// The modules and functions that the process has met. All of it is copied from
// the program, as libraries come and go.

#ifndef PPPROFILER_CORE_CATALOG_H
#define PPPROFILER_CORE_CATALOG_H

#include "Cells.h"
#include "abi/Attach.h"
#include "layout/CountRecords.h"
#include "layout/TestRecords.h"
#include "os/Image.h"
#include "support/Map.h"

namespace ppprofiler::rt {

struct BuildText;
struct Code;
struct CodeAtStart;
struct FlatCodeOfSymbol;
struct Process;
struct SharedText;

/// A library that is loaded again gets its old Module back.
struct Module {
  Module *Next;
  /// False once the module's destructors have run, and for one with no probes.
  bool IsAttached;
  /// Of format::ModuleFlag.
  uint32_t Flags;
  uintptr_t Start;
  uintptr_t End;
  uintptr_t Bias;
  /// Catalog::Loads when it was last attached.
  uint32_t Load;
  uintptr_t FrameIndex;
  CellRange Cells;
  Bytes Path;
  Bytes BuildId;
  /// How its objects were compiled.
  BuildText *Builds;
  /// These two belong to the recording of this generation.
  uint32_t Generation;
  format::Id Id;
};

struct FunctionKey {
  uint64_t SymbolHash;
  /// Of the last component of its file's name.
  uint64_t FileHash;
  uint64_t Unit;
  Module *Home;
  /// Of format::FunctionFlag.
  uint64_t Flags;
};

struct Function : FunctionKey {
  Bytes Symbol;
  Bytes File;
  uint32_t Line;
  /// These two belong to the recording of this generation.
  uint32_t Generation;
  format::Id Id;
  format::DurationsRecord *Durations;
  /// Like Durations, it is null until this recording needs it.
  format::RegionRecord *AsRegion;
  /// For a region: flat code's counts inside it are kept apart.
  bool HasOwnCounts;
  /// Over all threads, which race on them: they only steer what is timed.
  uint64_t FinishedCalls;
  /// Those of them that were long enough to be worth timing on a new path.
  uint64_t LongCalls;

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

struct LayoutKey {
  uint64_t Hash;
};

struct TextKey {
  uint64_t Hash;
  uint64_t Size;
};

struct SymbolKey {
  uint64_t SymbolHash;
  uint64_t Unit;
};

/// The start of a machine function.
struct StartKey {
  uintptr_t Start;
};

/// A machine function, and a Code whose probes are in it.
struct HolderKey {
  uintptr_t Start;
  const Code *Held;
};

/// All zero bytes is an empty catalog. Its maps may be searched with no lock.
struct Catalog {
  Module *Modules;
  /// How many have been attached. A later one may lie where another did.
  uint32_t Loads;
  bool HasFlatCode;
  Map<FunctionKey, Function> Functions;
  /// Code.cpp keeps the rest.
  Map<LayoutKey, Code> Codes;
  Map<SymbolKey, FlatCodeOfSymbol> FlatCodes;
  Map<TextKey, SharedText> Texts;
  Map<StartKey, CodeAtStart> Starts;
  Map<HolderKey, HolderKey> Holders;
};

/// Null if no region of that name has been begun.
Function *knownRegion(const Process &P, Bytes Name, uint64_t Unit = 0);

// These need the ProcessLock. Null, zero or false means that there is no room.

Function *internFunction(Process &P, const FunctionName &Name, Module *Home);
Function *internRegion(Process &P, Bytes Name, uint64_t Unit = 0);
/// For a module that may have no probes.
Module *internModule(Process &P, Bytes Path, Bytes BuildId);

/// These give it an id in this recording, if it has none.
bool recordFunction(Process &P, Function &F);
format::Id recordModule(Process &P, Module *Home);

Module *attachModule(Process &P, const abi::LoadedImage &Image);
void detachModule(Process &P, const abi::LoadedImage &Image);

/// Notes that some or all of the image's objects are of another version of the
/// probe ABI, and so record nothing.
void markOtherVersion(Process &P, const abi::LoadedImage &Image);
/// Writes the modules that are so marked into this recording.
void recordOtherVersions(Process &P);

/// Null if no instrumented module is or was there.
Module *moduleAround(const Process &P, uintptr_t Address);

/// Where an address lies.
struct Whereabouts {
  /// The start of its machine function; zero if the unwind tables do not say.
  uintptr_t Start = 0;
  /// Null if it is in no module with probes.
  Module *Home = nullptr;
};

/// Only a module that is still attached counts.
Whereabouts locate(const Process &P, uintptr_t Address);

} // namespace ppprofiler::rt

#endif
