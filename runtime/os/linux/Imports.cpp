#include "os/Imports.h"

#include "Definitions.h"
#include "ImportSlots.h"
#include "Internal.h"
#include "os/LoadedCode.h"
#include "os/Memory.h"
#include "os/Thread.h"
#include "support/Assert.h"

#include <dlfcn.h>
#include <stdio.h>

extern "C" __attribute__((weak, visibility("default"))) void
sanitizersMalloc() asm("__interceptor_malloc");

namespace ppprofiler::rt::os {

using Reach = Hook::Reach;

/// A slot of the global offset table that holds a function's address, for calls
/// or for any other use.
#if defined(__x86_64__)
static constexpr uint32_t AddressRelocation = R_X86_64_GLOB_DAT;
#elif defined(__aarch64__)
static constexpr uint32_t AddressRelocation = R_AARCH64_GLOB_DAT;
#endif

static constexpr unsigned MostChoosers = 6;
static HookChooser Choosers[MostChoosers];
/// Whether any hook may take pointers. Most relocations are skipped otherwise.
static bool ReadsData;
/// The definitions that the next pass replaces; null if none.
static SymbolList Redefined;

// glibc's own, as the program's may not be ready for calls.
static decltype(dl_iterate_phdr) *ForEachModule;
static decltype(dladdr) *DescribeAddress;
const char *IsSingleThreaded;
/// Where glibc's list of open streams starts.
static uintptr_t FirstStream;

// The loader's lock on its list guards the rest.

/// So many modules at the head of the list came with the program. They are
/// never unloaded, and their symbols are all sought in the order of that list.
static size_t FirstModules;
/// An auditor, which has a namespace of its own, may bind a slot to anything.
static bool MayBeAudited;
/// The loader's count of the modules that it has ever loaded, at the last pass.
static uint64_t LoadsSeen;
/// In a forked child that has loaded nothing yet, the list that it was given.
static uint64_t InheritedList;

namespace {

/// One pass over the modules that are new since the last.
class Pass {
public:
  /// Needs the loader's lock on its list. False as for redirectImports.
  bool run(const dl_phdr_info &Counts);

  /// The count of loads up to which the modules are known to be relocated. Of
  /// later ones, only the sealed ones are changed.
  uint64_t RelocatedLoads = UINT64_MAX;

private:
  void findFirstModules(const dl_phdr_info &Counts);
  const LoadedModule *definerOf(const WantedSymbol &Wanted,
                                uintptr_t &Address) const;
  bool hasRival(const WantedSymbol &Wanted, const LoadedModule &Definer,
                bool IsRedirected) const;
  bool redirect(size_t Place, const Elf64_Rela &Relocation, Hook With,
                bool IsCall, SlotWriter &Writer) const;
  bool redirectModule(size_t Place) const;
  bool redirectDefinitions() const;

  /// In the order of the list, without the vDSO, where no symbol is sought.
  LoadedModule *Modules = nullptr;
  size_t Count = 0;
};

} // namespace

static Hook hookFor(const char *Symbol) {
  for (HookChooser Choose : Choosers)
    if (Hook Chosen = Choose ? Choose(Symbol) : Hook();
        Chosen.Takes != Reach::Nothing)
      return Chosen;
  return {};
}

const LoadedModule *Pass::definerOf(const WantedSymbol &Wanted,
                                    uintptr_t &Address) const {
  for (size_t I = 0; I < FirstModules; ++I) {
    if (const Elf64_Sym *Found = Modules[I].find(Wanted)) {
      Address = Modules[I].addressOfDefinition(*Found);
      return &Modules[I];
    }
  }
  return nullptr;
}

bool Pass::hasRival(const WantedSymbol &Wanted, const LoadedModule &Definer,
                    bool IsRedirected) const {
  // Those that came with the program then lead to a stub too.
  const LoadedModule *First =
      IsRedirected ? Modules + FirstModules : &Definer + 1;
  for (const LoadedModule *Each = First; Each < Modules + Count; ++Each)
    if (!(Each->isGlibc() && Definer.isGlibc()) && Each->find(Wanted))
      return true;
  return false;
}

static bool isReached(Hook With, const LoadedModule &Definer) {
  if (With.Takes == Reach::CallsOfLibc)
    return Definer.isGlibc();
  return With.Takes != Reach::OfAllocator ||
         Definer.find(WantedSymbol("malloc"));
}

/// False if the slot's calls should reach the hook, but will not.
bool Pass::redirect(size_t Place, const Elf64_Rela &Relocation, Hook With,
                    bool IsCall, SlotWriter &Writer) const {
  const LoadedModule &Module = Modules[Place];
  size_t Index = ELF64_R_SYM(Relocation.r_info);
  auto &Slot = *pointerAt<uintptr_t>(Module.bias() + Relocation.r_offset);
  uintptr_t Old = Slot;
  if (!Old || isStub(Old))
    return true;
  WantedSymbol Wanted(Module.nameOf(Index), Module.versionOf(Index));
  uintptr_t Target = 0;
  const LoadedModule *Definer = definerOf(Wanted, Target);
  if (!Definer || !isReached(With, *Definer))
    return true;
  // The slot was bound before the definition was redirected.
  if (isStub(Target) && Old == behindStub(Target))
    return Writer.replace(Slot, Old, Target);
  if (Old != Target) {
    // Any value but a lazy slot's is the module's own choice.
    const Elf64_Phdr *Code = IsCall ? Module.segment(PT_LOAD, Old) : nullptr;
    if (!Code || (~Code->p_flags & (PF_R | PF_X)) ||
        Old == Module.bias() + Module.symbol(Index).st_value ||
        !arch::isLazyBinder(pointerAt<const uint8_t>(Old)))
      return true;
    // With RTLD_DEEPBIND, which cannot be seen, it could get the rival.
    if (MayBeAudited ||
        (Place >= FirstModules && hasRival(Wanted, *Definer, isStub(Target))))
      return false;
  }
  // The loader will put it there.
  if (isStub(Target))
    return true;
  uintptr_t Stub = stubFor(With, Target);
  // Another thread may have had the loader bind the slot meanwhile.
  return Stub && (Writer.replace(Slot, Old, Stub) ||
                  Writer.replace(Slot, Target, Stub));
}

bool Pass::redirectModule(size_t Place) const {
  const LoadedModule &Module = Modules[Place];
  SlotWriter Writer(Module);
  bool IsWhole = true;
  auto RedirectAll = [&](LinkedImage::Relocations All, bool IsCall) {
    for (const Elf64_Rela &Each : All) {
      size_t Index = ELF64_R_SYM(Each.r_info);
      // A module that defines a symbol of libc's is an interposer, or is libc.
      if (!Index || (!ReadsData && Module.symbol(Index).st_shndx != SHN_UNDEF))
        continue;
      Hook With = hookFor(Module.nameOf(Index));
      bool TakesPointers = With.takesPointers();
      if (TakesPointers || (IsCall && With.Takes != Reach::Nothing))
        IsWhole &=
            redirect(Place, Each, With, IsCall, Writer) || !TakesPointers;
    }
  };
  if (ReadsData)
    RedirectAll(Module.dataRelocations(), /*IsCall=*/false);
  RedirectAll(Module.callRelocations(), /*IsCall=*/true);
  return IsWhole;
}

bool Pass::redirectDefinitions() const {
  bool IsWhole = true;
  for (size_t Index = 0; const char *Symbol = Redefined(Index); ++Index) {
    WantedSymbol Wanted(Symbol);
    Hook With = hookFor(Symbol);
    for (const LoadedModule *Each = Modules; Each < Modules + FirstModules;
         ++Each)
      if (const Elf64_Sym *Found = Each->find(Wanted);
          Found && isReached(With, *Each))
        IsWhole &= redirectDefinition(*Each, *Found, With, Modules[0]);
  }
  return IsWhole;
}

/// A runtime in the program starts before anything can call dlopen. One in a
/// library may start at any time, but the loader came with the program, and
/// dlopen adds to the end of the list.
void Pass::findFirstModules(const dl_phdr_info &Counts) {
  FirstModules = Count;
  if (!Modules[0].segment(PT_LOAD, addressOf(&FirstModules)))
    for (size_t I = 0; I < Count; ++I)
      if (Modules[I].bias() == loaderBias())
        FirstModules = I + 1;
  size_t Listed = Count + (auxiliaryValue(AT_SYSINFO_EHDR) != 0);
  MayBeAudited = Counts.dlpi_adds - Counts.dlpi_subs != Listed;
}

bool Pass::run(const dl_phdr_info &Counts) {
  // Most programs need no more, and so no system call.
  static LoadedModule Few[16];
  size_t Listed = 0;
  ForEachModule(
      [](dl_phdr_info *, size_t, void *Listed) {
        ++*static_cast<size_t *>(Listed);
        return 0;
      },
      &Listed);
  size_t Size = Listed * sizeof(*Few);
  Modules =
      Size <= sizeof(Few)
          ? Few
          : static_cast<LoadedModule *>(mapPages(alignUp(Size, pageSize())));
  if (!Modules)
    return !ReadsData;
  ForEachModule(
      [](dl_phdr_info *Info, size_t, void *Argument) {
        auto &Now = *static_cast<Pass *>(Argument);
        if (alignDown(addressOf(Info->dlpi_phdr), pageSize()) !=
            auxiliaryValue(AT_SYSINFO_EHDR))
          Now.Modules[Now.Count++].open(Info->dlpi_addr, Info->dlpi_phdr,
                                        Info->dlpi_phnum);
        return 0;
      },
      this);
  if (!FirstModules)
    findFirstModules(Counts);
  PPPROFILER_ASSERT(FirstModules <= Count);

  bool IsWhole = true;
  for (size_t I = lessOrZero<size_t>(Count, Counts.dlpi_adds - LoadsSeen);
       I < Count; ++I) {
    bool IsRelocated =
        I < FirstModules ||
        Count - I > lessOrZero<uint64_t>(Counts.dlpi_adds, RelocatedLoads) ||
        Modules[I].isSealed();
    IsWhole &= IsRelocated && redirectModule(I);
  }
  if (Redefined)
    IsWhole &= redirectDefinitions();
  Redefined = nullptr;
  LoadsSeen = min<uint64_t>(Counts.dlpi_adds, RelocatedLoads);
  if (Modules != Few)
    unmapPages(Modules, alignUp(Size, pageSize()));
  return IsWhole;
}

static uint64_t currentList() {
  SignalsHeld Held;
  prepareToFindCode();
  return fingerprintOfImages();
}

bool addHooks(HookChooser Choose, bool MayTakePointers,
              SymbolList Definitions) {
  if (!ForEachModule) {
    ForEachModule =
        pointerAt<decltype(dl_iterate_phdr)>(findInGlibc("dl_iterate_phdr"));
    // Without it, the program has no dlopen either.
    DescribeAddress = pointerAt<decltype(dladdr)>(findInGlibc("dladdr"));
    // A reference would make every library need glibc 2.32. The program may
    // have a copy of this variable, which is then the one that counts.
    LinkedImage Definer;
    if (const Elf64_Sym *Flag = findFirstDefinition(
            "__libc_single_threaded", /*OnlyInGlibc=*/false, Definer))
      IsSingleThreaded = pointerAt<char>(Definer.addressOfDefinition(*Flag));
    FirstStream = findInGlibc("_IO_list_all");
    if (ForEachModule)
      setForkHandler(
          [] { InheritedList = isOnlyThread() ? 0 : currentList(); });
  }
  unsigned Used = 0;
  while (Used < MostChoosers && Choosers[Used])
    ++Used;
  PPPROFILER_ASSERT(Used < MostChoosers && !(Definitions && Redefined));
  if (!ForEachModule || Used == MostChoosers)
    return false;
  if (Definitions) {
    Redefined = Definitions;
    for (; Used; --Used)
      Choosers[Used] = Choosers[Used - 1];
  }
  Choosers[Used] = Choose;
  ReadsData |= MayTakePointers;
  // The next pass goes through all modules again.
  LoadsSeen = 0;
  return true;
}

LoadedLibrary libraryThatDefines(const char *Symbol) {
  struct Question {
    WantedSymbol Wanted;
    bool IsPastProgram;
    LoadedLibrary Answer;
  } Asked = {WantedSymbol(Symbol), false, {}};
  ForEachModule(
      [](dl_phdr_info *Info, size_t, void *Argument) -> int {
        auto &Asked = *static_cast<Question *>(Argument);
        LoadedModule Module;
        Module.open(Info->dlpi_addr, Info->dlpi_phdr, Info->dlpi_phnum);
        bool Defines = Module.find(Asked.Wanted) != nullptr;
        if (Defines && Asked.IsPastProgram)
          Asked.Answer = {Module.extentOf(0), Module.extentOf(PF_W)};
        Asked.IsPastProgram = true;
        return Defines;
      },
      &Asked);
  return Asked.Answer;
}

uintptr_t nextOpenStream(uintptr_t Stream) {
  uintptr_t Next = 0;
  return readObject(Next,
                    Stream ? Stream + offsetof(FILE, _chain) : FirstStream)
             ? Next
             : 0;
}

bool hasSanitizersAllocator() { return &sanitizersMalloc != nullptr; }

bool redirectImports() {
  // The list's lock may be held by a thread that a fork left behind.
  if (!Choosers[0] || (InheritedList && InheritedList == currentList()))
    return true;
  InheritedList = 0;
  struct Attempt {
    /// The count of loads, as it was before the wait below.
    uint64_t Loads;
    bool IsDone;
    bool IsWhole;
  } Now = {0, false, true};
  for (;;) {
    ForEachModule(
        [](dl_phdr_info *Counts, size_t, void *Argument) {
          auto &Now = *static_cast<Attempt *>(Argument);
          if (Counts->dlpi_adds == Now.Loads && Now.Loads != LoadsSeen)
            Now.IsWhole = Pass().run(*Counts);
          Now.IsDone =
              Counts->dlpi_adds == Now.Loads || Counts->dlpi_adds == LoadsSeen;
          Now.Loads = Counts->dlpi_adds;
          return 1;
        },
        &Now);
    if (Now.IsDone)
      return Now.IsWhole;
    // A module is listed before it is relocated. This takes the lock that
    // dlopen holds until then.
    if (Dl_info Unused; DescribeAddress)
      DescribeAddress(nullptr, &Unused);
  }
}

bool canHookLate() {
  return FirstModules && !(InheritedList && InheritedList == currentList());
}

bool hookLate(HookChooser Choose, SymbolList Definitions) {
  struct Wanted {
    HookChooser Choose;
    SymbolList Definitions;
    bool IsWhole;
  } Asked = {Choose, Definitions, false};
  ForEachModule(
      [](dl_phdr_info *Counts, size_t, void *Argument) {
        auto &Asked = *static_cast<Wanted *>(Argument);
        Pass Late;
        Late.RelocatedLoads = LoadsSeen;
        Asked.IsWhole = addHooks(Asked.Choose, /*MayTakePointers=*/true,
                                 Asked.Definitions) &&
                        Late.run(*Counts);
        return 1;
      },
      &Asked);
  return Asked.IsWhole;
}

static bool hasUnhookedCalls(const LinkedImage &Module, SymbolTest Matters) {
  auto IsUnhooked = [&](const Elf64_Rela &Each) {
    size_t Index = ELF64_R_SYM(Each.r_info);
    return Index && Module.symbol(Index).st_shndx == SHN_UNDEF &&
           Matters(Module.nameOf(Index)) &&
           !isStub(*pointerAt<uintptr_t>(Module.bias() + Each.r_offset));
  };
  for (const Elf64_Rela &Each : Module.callRelocations())
    if (IsUnhooked(Each))
      return true;
  for (const Elf64_Rela &Each : Module.dataRelocations())
    if (ELF64_R_TYPE(Each.r_info) == AddressRelocation && IsUnhooked(Each))
      return true;
  return false;
}

bool hasUnhookedCalls(uintptr_t Bias, uintptr_t Dynamic, SymbolTest Matters) {
  LinkedImage Module;
  Module.open(Bias, Dynamic);
  return hasUnhookedCalls(Module, Matters);
}

bool anyHasUnhookedCalls(SymbolTest Matters) {
  return ForEachModule(
      [](dl_phdr_info *Info, size_t, void *Test) -> int {
        for (size_t I = 0; I < Info->dlpi_phnum; ++I)
          if (const Elf64_Phdr &Each = Info->dlpi_phdr[I];
              Each.p_type == PT_DYNAMIC)
            return hasUnhookedCalls(Info->dlpi_addr,
                                    Info->dlpi_addr + Each.p_vaddr,
                                    *static_cast<SymbolTest *>(Test));
        return 0;
      },
      static_cast<void *>(&Matters));
}

bool definerHasUnhookedCalls(const char *Symbol, SymbolTest Matters) {
  LinkedImage Definer;
  return findFirstDefinition(Symbol, /*OnlyInGlibc=*/false, Definer) &&
         hasUnhookedCalls(Definer, Matters);
}

} // namespace ppprofiler::rt::os
