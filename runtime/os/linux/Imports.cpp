#include "os/Imports.h"

#include "Internal.h"
#include "Syscall.h"
#include "arch/DirectCalls.h"
#include "os/Image.h"
#include "os/Memory.h"

#include <dlfcn.h>
#include <link.h>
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
};

class Image {
public:
  explicit Image(const dl_phdr_info &Info) : Info(Info) {}

  const Elf64_Phdr *segment(uint32_t Type, uintptr_t Address = 0) const {
    for (size_t I = 0; I < Info.dlpi_phnum; ++I)
      if (const Elf64_Phdr &Each = Info.dlpi_phdr[I];
          Each.p_type == Type &&
          (!Address || Address - startOf(Each) < Each.p_memsz))
        return &Each;
    return nullptr;
  }

  uintptr_t startOf(const Elf64_Phdr &Segment) const {
    return Info.dlpi_addr + Segment.p_vaddr;
  }

  uint64_t number(int64_t Tag) const {
    const Elf64_Phdr *Dynamic = segment(PT_DYNAMIC);
    for (const auto *Entry =
             Dynamic ? pointerAt<const Elf64_Dyn>(startOf(*Dynamic)) : nullptr;
         Entry && Entry->d_tag != DT_NULL; ++Entry)
      if (Entry->d_tag == Tag)
        return Entry->d_un.d_val;
    return 0;
  }

  /// The loader has added the bias, unless the table is read-only.
  template <typename T> const T *table(int64_t Tag) const {
    uint64_t Address = number(Tag);
    return pointerAt<const T>(Address < Info.dlpi_addr && Address
                                  ? Address + Info.dlpi_addr
                                  : Address);
  }

  bool store(void **Slot, void *Value) const;
  bool redirect(Redirections All, int64_t Table, int64_t Size) const;

private:
  const dl_phdr_info &Info;
};

} // namespace

bool Image::store(void **Slot, void *Value) const {
  const Elf64_Phdr *Home = segment(PT_LOAD, addressOf(Slot));
  if (!Home || !(Home->p_flags & PF_W))
    return false;
  uintptr_t Page = alignDown(addressOf(Slot), pageSize());
  // The loader protects only the pages that end inside this segment.
  const Elf64_Phdr *Fixed = segment(PT_GNU_RELRO);
  bool IsProtected =
      Fixed && Page >= alignDown(startOf(*Fixed), pageSize()) &&
      Page < alignDown(startOf(*Fixed) + Fixed->p_memsz, pageSize());
  if (IsProtected &&
      trySys(SYS_mprotect, Page, pageSize(), PROT_READ | PROT_WRITE) != 0)
    return false;
  __atomic_store_n(Slot, Value, __ATOMIC_RELEASE);
  if (IsProtected)
    trySys(SYS_mprotect, Page, pageSize(), PROT_READ);
  return true;
}

bool Image::redirect(Redirections All, int64_t Table, int64_t Size) const {
  const auto *Symbols = table<Elf64_Sym>(DT_SYMTAB);
  const auto *Names = table<char>(DT_STRTAB);
  const auto *First = table<Elf64_Rela>(Table);
  bool IsWhole = true;
  for (size_t I = 0; First && I < number(Size) / sizeof(*First); ++I) {
    uint64_t Index = ELF64_R_SYM(First[I].r_info);
    Bytes Name = Index ? Names + Symbols[Index].st_name : "";
    auto **Slot = pointerAt<void *>(Info.dlpi_addr + First[I].r_offset);
    for (const Redirection &Each : All) {
      if (!Each.Original || Name.empty() || !(Name == Each.Symbol))
        continue;
      // Until its first call, a lazy slot leads back into its own module. Any
      // other value is a binding of the module's own.
      bool IsLazy =
          Table == DT_JMPREL && *Slot && segment(PT_LOAD, addressOf(*Slot)) &&
          addressOf(*Slot) != Info.dlpi_addr + Symbols[Index].st_value;
      if (*Slot != Each.Replacement && (*Slot == Each.Original || IsLazy))
        IsWhole &= store(Slot, Each.Replacement);
    }
  }
  return IsWhole;
}

static int redirectImage(dl_phdr_info *Info, size_t, void *Argument) {
  Pass &Now = *static_cast<Pass *>(Argument);
  Now.IsCurrent = Info->dlpi_adds == Now.Loads;
  if (!Now.IsCurrent)
    return 1;
  Image Loaded(*Info);
  Now.IsWhole &= Loaded.redirect(Now.All, DT_RELA, DT_RELASZ);
  Now.IsWhole &= Loaded.redirect(Now.All, DT_JMPREL, DT_PLTRELSZ);
  return 0;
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
  if (!Image(Program).segment(PT_INTERP) || !&dlsym || !&dladdr1 ||
      !&dl_iterate_phdr)
    return false;
  for (Redirection &Each : All) {
    Each.Original = dlsym(RTLD_DEFAULT, Each.Symbol);
    // A program at a fixed address lends its own stub to a function whose
    // address it takes.
    if (const Elf64_Sym *Found = symbolAt(Each.Original);
        Found && Found->st_shndx == SHN_UNDEF)
      Each.Original = dlsym(RTLD_NEXT, Each.Symbol);
  }
  // A search that succeeds takes the message of one that failed away.
  dlsym(RTLD_DEFAULT, "malloc");
  return true;
}

bool hasSanitizersAllocator() { return &sanitizersMalloc != nullptr; }

bool redirectImports(Redirections All) {
  static uint64_t Redirected;
  Pass Now = {All, 0, false, true};
  while (!Now.IsCurrent) {
    Now.Loads = loadsSoFar();
    if (Now.Loads == __atomic_load_n(&Redirected, __ATOMIC_ACQUIRE))
      return true;
    // A module is listed before it is relocated. This takes the lock that
    // dlopen holds until then.
    symbolAt(&Redirected);
    dl_iterate_phdr(redirectImage, &Now);
  }
  __atomic_store_n(&Redirected, Now.Loads, __ATOMIC_RELEASE);
  return Now.IsWhole;
}

bool redirectProgramsCalls(Redirections All) {
  dl_phdr_info Info = programInfo();
  Image Program(Info);
  for (const Redirection &Each : All) {
    const Elf64_Phdr *Code =
        Each.Original ? Program.segment(PT_LOAD, addressOf(Each.Original))
                      : nullptr;
    if (!Code)
      continue;
    uintptr_t Start = Program.startOf(*Code);
    uintptr_t Pages = alignDown(Start, pageSize());
    size_t Size = Start + Code->p_memsz - Pages;
    if (!Program.segment(PT_LOAD, addressOf(Each.Replacement)) ||
        trySys(SYS_mprotect, Pages, Size, PROT_READ | PROT_WRITE | PROT_EXEC))
      return false;
    arch::redirectCalls(Start, Start + Code->p_memsz, addressOf(Each.Original),
                        addressOf(Each.Replacement));
    trySys(SYS_mprotect, Pages, Size, PROT_READ | PROT_EXEC);
  }
  return true;
}

} // namespace ppprofiler::rt::os
