// Redirects the calls that loaded modules make to a function, with no preload
// and no rebuild. It changes the slots of their global offset tables:
//
//   call read@plt -> slot -> stub -> hook -> the definition that the slot had,
//                              \             or that the loader would give it
//                               Binding
//
// All slots for one definition and hook share a stub, which hands the hook its
// Binding. So each version of a symbol, and each allocator, keeps its callers.
// A slot is left alone if it holds anything else, if it is not certain what the
// loader would put there, or if the definition could be unloaded.
//
// A hook that takes pointers may also take the definition's place in its
// module's table of dynamic symbols. The loader then hands out the stub itself:
// to dlsym, and to a new library before its constructors run.

#ifndef PPPROFILER_OS_IMPORTS_H
#define PPPROFILER_OS_IMPORTS_H

#include "LoadedCode.h"
#include "abi/OwnAllocator.h"
#include "arch/ImportStubs.h"

namespace ppprofiler::rt::os {

using arch::Binding;

struct Hook {
  enum class Reach : uint8_t {
    /// The import is not redirected.
    Nothing,
    /// Only calls of glibc's own definition, and only where the program cannot
    /// see the stub's address.
    CallsOfLibc,
    /// Calls of any definition, and the pointers to it that the loader has set.
    CallsAndPointers,
    /// The same, but only of a module that also defines malloc.
    OfAllocator,
  };
  Reach Takes = Reach::Nothing;
  /// These two go into the Binding.
  Binding::Handler Function = nullptr;
  uint8_t Tag = 0;
  bool HasResult = true;

  bool takesPointers() const { return Takes >= Reach::CallsAndPointers; }
};

using HookChooser = Hook (*)(const char *Symbol);
/// Gives one of some symbols, and null past the last.
using SymbolList = const char *(*)(size_t Index);

// These four are for the runtime's start, when no other thread can load a
// module.

/// The hooks that Choose gives are put in by the next redirectImports. Of two
/// for one symbol, the one with Definitions wins, or else the one that was
/// added first. Unless MayTakePointers, they see only the calls that one module
/// makes of another. Those of Definitions take their definitions' places. False
/// in a program that is not linked dynamically with glibc.
bool addHooks(HookChooser Choose, bool MayTakePointers = false,
              SymbolList Definitions = nullptr);
/// Hooks the functions among Symbols that the program itself defines. Those
/// that this compiler has built get TakesCall. It needs addHooks.
/// MayChangeCode only if no other thread is running. False if it misses some
/// calls.
bool hookProgramsAllocator(HookChooser Choose, SymbolList Symbols,
                           int (*TakesCall)(const abi::OwnAllocator *),
                           bool MayChangeCode);
/// Whether a sanitizer stands in for the allocator, and for much of libc.
bool hasSanitizersAllocator();

struct LoadedLibrary {
  AddressRange Whole;
  AddressRange Variables;
};
/// The first module that defines Symbol. It is empty if there is none, or that
/// is the executable. It needs addHooks.
LoadedLibrary libraryThatDefines(const char *Symbol);

/// Goes through the FILEs that libc has open, from zero to zero. It needs
/// addHooks, and signals must be held.
uintptr_t nextOpenStream(uintptr_t Stream);

/// Does nothing unless a module has been loaded since the last call. It takes
/// the loader's locks. False if a hook that takes pointers misses some calls.
bool redirectImports();

/// Whether hookLate can be called: hooks have been added, and no fork has left
/// the loader's list locked.
bool canHookLate();
/// As addHooks, with pointers, and then redirectImports, while other threads
/// run. It takes only the lock on the loader's list, which no constructor runs
/// under.
bool hookLate(HookChooser Choose, SymbolList Definitions);

using SymbolTest = bool (*)(const char *Symbol);

/// Whether the module makes a call that misses its hook, of a symbol for which
/// Matters is true. Dynamic is the address of its dynamic section.
bool hasUnhookedCalls(uintptr_t Bias, uintptr_t Dynamic, SymbolTest Matters);
/// The same, for the module that defines Symbol, if any. No other thread may be
/// able to load a module.
bool definerHasUnhookedCalls(const char *Symbol, SymbolTest Matters);
/// The same, for any module. It needs addHooks, and takes the loader's lock.
bool anyHasUnhookedCalls(SymbolTest Matters);

/// Libc's own flag, once addHooks has found it.
extern const char *IsSingleThreaded __attribute__((visibility("hidden")));
/// It needs no lock. False if in doubt.
inline bool isOnlyThread() { return IsSingleThreaded && *IsSingleThreaded; }

} // namespace ppprofiler::rt::os

#endif
