#include "Definitions.h"

#include "Protection.h"
#include "os/Memory.h"

namespace ppprofiler::rt::os {

#if defined(__x86_64__)
static constexpr uint32_t CopyRelocation = R_X86_64_COPY;
#elif defined(__aarch64__)
static constexpr uint32_t CopyRelocation = R_AARCH64_COPY;
#endif

/// An executable has its own copy of a library's variable that it uses, such as
/// libxml2's xmlFree. No relocation says which of its words are pointers.
static bool redirectCopies(const LoadedModule &Program, uintptr_t Original,
                           uintptr_t Stub) {
  SlotWriter Writer(Program);
  bool IsWhole = true;
  for (const Elf64_Rela &Each : Program.dataRelocations()) {
    if (ELF64_R_TYPE(Each.r_info) != CopyRelocation ||
        Each.r_offset % sizeof(uintptr_t))
      continue;
    auto *Words = pointerAt<uintptr_t>(Program.bias() + Each.r_offset);
    size_t Size = Program.symbol(ELF64_R_SYM(Each.r_info)).st_size;
    for (size_t I = 0; I < Size / sizeof(*Words); ++I)
      if (Words[I] == Original)
        IsWhole &= Writer.replace(Words[I], Original, Stub);
  }
  return IsWhole;
}

bool redirectDefinition(const LoadedModule &Definer, const Elf64_Sym &Symbol,
                        Hook With, const LoadedModule &Program) {
  // The value of an indirect function is the code that chooses it.
  if (ELF64_ST_TYPE(Symbol.st_info) != STT_FUNC)
    return true;
  uintptr_t Original = Definer.addressOfDefinition(Symbol);
  uintptr_t Stub = stubFor(With, Original);
  uintptr_t Value = addressOf(&Symbol.st_value);
  uintptr_t Page = alignDown(Value, pageSize());
  const Elf64_Phdr *Home = Definer.segment(PT_LOAD, Value);
  if (!Stub || !Home ||
      trySys(SYS_mprotect, Page, pageSize(), protectionOf(*Home) | PROT_WRITE))
    return false;
  __atomic_store_n(pointerAt<Elf64_Addr>(Value), Stub - Definer.bias(),
                   __ATOMIC_RELEASE);
  protectAsLoaded({PPPROFILER_ABI_VERSION, Definer.bias(), Definer.Segments,
                   Definer.SegmentCount, nullptr},
                  *Home, Page, pageSize());
  return redirectCopies(Program, Original, Stub);
}

} // namespace ppprofiler::rt::os
