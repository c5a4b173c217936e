#include "os/Imports.h"

#include "Internal.h"
#include "LinkedImage.h"
#include "Protection.h"
#include "Syscall.h"
#include "arch/DirectCalls.h"
#include "os/Image.h"
#include "os/LoadedCode.h"
#include "os/Memory.h"
#include "os/Thread.h"

#include <dlfcn.h>
#include <sys/mman.h>

// Before glibc 2.34 the first two are in libdl.
#pragma weak dlsym
#pragma weak dladdr1
#pragma weak dl_iterate_phdr

extern "C" __attribute__((weak, visibility("default"))) void
sanitizersMalloc() asm("__interceptor_malloc");

namespace ppprofiler::rt::os {

namespace {

/// One pass over the loaded modules.
struct Pass {
  Redirections All;
  /// The loader's count of the modules that it has ever loaded.
  uint64_t Loads;
  bool IsCurrent;
  bool IsWhole;
  size_t Visited;
};

} // namespace

/// The modules that came with the program, which all search the same scope.
static size_t FirstModules;
/// In a forked child that has loaded nothing yet, the list that it was given.
static uint64_t InheritedList;
static uint64_t RedirectedList;
static const char *IsSingleThreaded;

static unsigned definitionsOf(const char *Symbol) {
  struct Search {
    const char *Symbol;
    unsigned Found;
  } Now = {Symbol, 0};
  dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *Argument) {
        auto &Now = *static_cast<Search *>(Argument);
        Now.Found += LinkedImage(*Info).exports(Now.Symbol);
        return 0;
      },
      &Now);
  return Now.Found;
}

static void redirectTable(Pass &Now, const LinkedImage &Image, int64_t Table,
                          int64_t Size) {
  const auto *Symbols = Image.table<Elf64_Sym>(DT_SYMTAB);
  const auto *Names = Image.table<char>(DT_STRTAB);
  const auto *First = Image.table<Elf64_Rela>(Table);
  size_t Count = First ? Image.number(Size) / sizeof(*First) : 0;
  for (size_t I = 0; I < Count; ++I) {
    uint64_t Index = ELF64_R_SYM(First[I].r_info);
    Bytes Name = Index ? Names + Symbols[Index].st_name : "";
    auto **Slot = pointerAt<void *>(Image.bias() + First[I].r_offset);
    for (const Redirection &Each : Now.All) {
      if (!Each.Original || Name.empty() || !(Name == Each.Symbol) ||
          *Slot == Each.Replacement)
        continue;
      // Until its first call, a lazy slot leads back into its own module. Any
      // other value is a binding of the module's own.
      bool IsLazy = Table == DT_JMPREL && *Slot &&
                    Image.segment(PT_LOAD, addressOf(*Slot)) &&
                    addressOf(*Slot) != Image.bias() + Symbols[Index].st_value;
      // With RTLD_DEEPBIND, which cannot be seen, it would get another.
      if (IsLazy && Now.Visited >= FirstModules &&
          definitionsOf(Each.Symbol) > 1)
        Now.IsWhole = false;
      else if (IsLazy || *Slot == Each.Original)
        Now.IsWhole &= Image.store(Slot, Each.Replacement);
    }
  }
}

static int redirectImage(dl_phdr_info *Info, size_t, void *Argument) {
  Pass &Now = *static_cast<Pass *>(Argument);
  Now.IsCurrent = Info->dlpi_adds == Now.Loads;
  if (!Now.IsCurrent)
    return 1;
  LinkedImage Image(*Info);
  redirectTable(Now, Image, DT_RELA, DT_RELASZ);
  redirectTable(Now, Image, DT_JMPREL, DT_PLTRELSZ);
  ++Now.Visited;
  return 0;
}

static uint64_t currentList() {
  SignalsHeld Held;
  return fingerprintOfImages();
}

static uint64_t loadsSoFar() {
  uint64_t Loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *Count) {
        *static_cast<uint64_t *>(Count) = Info->dlpi_adds;
        return 1;
      },
      &Loads);
  return Loads;
}

/// Null if Address is in no exported symbol.
static const Elf64_Sym *symbolAt(const void *Address) {
  Dl_info Info;
  void *Symbol = nullptr;
  dladdr1(Address, &Info, &Symbol, RTLD_DL_SYMENT);
  return static_cast<const Elf64_Sym *>(Symbol);
}

static dl_phdr_info programInfo() {
  dl_phdr_info Info;
  Info.dlpi_phdr = pointerAt<const Elf64_Phdr>(auxiliaryValue(AT_PHDR));
  Info.dlpi_phnum = auxiliaryValue(AT_PHNUM);
  Info.dlpi_addr = programBias(Info.dlpi_phdr, Info.dlpi_phnum);
  return Info;
}

bool findOriginals(Redirections All) {
  dl_phdr_info Program = programInfo();
  if (!LinkedImage(Program).segment(PT_INTERP) || !&dlsym || !&dladdr1 ||
      !&dl_iterate_phdr)
    return false;
  for (Redirection &Each : All) {
    // A search that fails allocates its message, and libc may not be ready.
    if (!definitionsOf(Each.Symbol))
      continue;
    Each.Original = dlsym(RTLD_DEFAULT, Each.Symbol);
    // A program at a fixed address lends its own stub to a function whose
    // address it takes.
    if (const Elf64_Sym *Found = symbolAt(Each.Original);
        Found && Found->st_shndx == SHN_UNDEF)
      Each.Original = dlsym(RTLD_NEXT, Each.Symbol);
  }
  dl_iterate_phdr(
      [](dl_phdr_info *, size_t, void *) {
        ++FirstModules;
        return 0;
      },
      nullptr);
  // A reference would make every library need glibc 2.32.
  if (const char *Name = "__libc_single_threaded"; definitionsOf(Name))
    IsSingleThreaded = static_cast<const char *>(dlsym(RTLD_DEFAULT, Name));
  prepareToFindCode();
  setForkHandler([] { InheritedList = currentList(); });
  return true;
}

bool isOnlyThread() { return IsSingleThreaded && *IsSingleThreaded; }

bool hasSanitizersAllocator() { return &sanitizersMalloc != nullptr; }

bool redirectImports(Redirections All) {
  static uint64_t Redirected;
  // The list's lock may be held by a thread that the fork left behind.
  if (InheritedList && InheritedList == currentList())
    return InheritedList == RedirectedList;
  InheritedList = 0;
  Pass Now = {All, 0, false, true, 0};
  while (!Now.IsCurrent) {
    Now.Visited = 0;
    Now.Loads = loadsSoFar();
    if (Now.Loads == __atomic_load_n(&Redirected, __ATOMIC_ACQUIRE))
      return true;
    // A module is listed before it is relocated. This takes the lock that
    // dlopen holds until then.
    symbolAt(&Redirected);
    dl_iterate_phdr(redirectImage, &Now);
  }
  RedirectedList = currentList();
  __atomic_store_n(&Redirected, Now.Loads, __ATOMIC_RELEASE);
  return Now.IsWhole;
}

/// Bytes inside an instruction may read as a call, so each one that does is
/// checked by decoding its function.
static bool redirectCalls(AddressRange Code, uintptr_t FrameIndex,
                          const Redirection &Call) {
  if (Code.End - Code.Start > arch::DirectCallReach)
    return false;
  bool IsWhole = true;
  for (uintptr_t At = Code.Start; At + sizeof(arch::DirectCall) <= Code.End;
       At += alignof(arch::DirectCall)) {
    if (arch::directTarget(At) != addressOf(Call.Original))
      continue;
    uintptr_t Decoded = findCodeRange(FrameIndex, At).Start;
    while (Decoded && Decoded < At)
      Decoded = arch::nextInstruction(Decoded);
    IsWhole &= Decoded != 0;
    if (Decoded == At)
      arch::setDirectTarget(At, addressOf(Call.Replacement));
  }
  return IsWhole;
}

bool redirectProgramsCalls(Redirections All) {
  dl_phdr_info Info = programInfo();
  LinkedImage Program(Info);
  const Elf64_Phdr *Index = Program.segment(PT_GNU_EH_FRAME);
  bool IsWhole = true;
  for (const Redirection &Each : All) {
    const Elf64_Phdr *Code =
        Each.Original ? Program.segment(PT_LOAD, addressOf(Each.Original))
                      : nullptr;
    if (!Code)
      continue;
    uintptr_t Start = Program.startOf(*Code);
    uintptr_t Pages = alignDown(Start, pageSize());
    size_t Size = Start + Code->p_memsz - Pages;
    if (!Index || !Program.segment(PT_LOAD, addressOf(Each.Replacement)) ||
        trySys(SYS_mprotect, Pages, Size, PROT_READ | PROT_WRITE | PROT_EXEC))
      return false;
    IsWhole &= redirectCalls({Start, Start + Code->p_memsz},
                             Program.startOf(*Index), Each);
    protectAsLoaded({nullptr, Info.dlpi_addr, Info.dlpi_phdr, Info.dlpi_phnum,
                     Info.dlpi_name},
                    *Code, Pages, Size);
  }
  return IsWhole;
}

} // namespace ppprofiler::rt::os
