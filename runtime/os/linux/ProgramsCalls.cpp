// Hooks an allocator that is part of the executable, whose calls go through no
// slot. If this compiler has built it, it asks the runtime at each call. Only
// for one from another compiler's archive is the machine code changed.

#include "ImportSlots.h"
#include "Internal.h"
#include "Protection.h"
#include "arch/DirectCalls.h"
#include "os/Image.h"
#include "os/LoadedCode.h"
#include "os/Memory.h"

// The linker defines them if the section is there.
extern "C"
    __attribute__((weak, visibility("hidden"))) ppprofiler::abi::OwnAllocator
        FirstOwnAllocator[] asm("__start_" PPPROFILER_OWN_ALLOCATORS),
    EndOfOwnAllocators[] asm("__stop_" PPPROFILER_OWN_ALLOCATORS);

ppprofiler::rt::arch::KeptCall
    ppprofiler::rt::arch::PPProfilerKeptCalls[PPPROFILER_KEEPERS];

namespace ppprofiler::rt::os {

/// Bytes inside an instruction may read as a call, so each one that does is
/// checked by decoding its function.
static bool redirectCalls(AddressRange Code, uintptr_t FrameIndex,
                          uintptr_t From, uintptr_t To) {
  if (Code.End - Code.Start > arch::DirectCallReach)
    return false;
  bool IsWhole = true;
  for (uintptr_t At = Code.Start; At + sizeof(arch::DirectCall) <= Code.End;
       At += alignof(arch::DirectCall)) {
    if (arch::directTarget(At) != From)
      continue;
    uintptr_t Decoded = findCodeRange(FrameIndex, At).Start;
    while (Decoded && Decoded < At)
      Decoded = arch::nextInstruction(Decoded);
    IsWhole &= Decoded != 0;
    if (Decoded == At)
      arch::setDirectTarget(At, To);
  }
  return IsWhole;
}

/// Zero if there is no room.
static uintptr_t keeperFor(Hook With, uintptr_t Original) {
  uintptr_t Stub = stubFor(With, Original);
  for (size_t I = 0; Stub && I < PPPROFILER_KEEPERS; ++I) {
    arch::KeptCall &Each = arch::PPProfilerKeptCalls[I];
    if (!Each.Stub)
      Each = {Stub, With.HasResult};
    if (Each.Stub == Stub)
      return addressOf(arch::PPProfilerKeepers[I]);
  }
  return 0;
}

static bool asksRuntime(uintptr_t Function) {
  for (auto *Each = FirstOwnAllocator; Each != EndOfOwnAllocators; ++Each)
    if (Each->Function == Function)
      return true;
  return false;
}

static bool redirectProgramsCalls(const char *Symbol, Hook With,
                                  bool MayChangeCode) {
  const auto *Segments = pointerAt<const Elf64_Phdr>(auxiliaryValue(AT_PHDR));
  size_t Count = auxiliaryValue(AT_PHNUM);
  LoadedModule Program;
  Program.open(programBias(Segments, Count), Segments, Count);
  const Elf64_Sym *Own = Program.find(WantedSymbol(Symbol));
  uintptr_t Original = Own ? Program.addressOfDefinition(*Own) : 0;
  const Elf64_Phdr *Code = Own ? Program.segment(PT_LOAD, Original) : nullptr;
  if (!Code || asksRuntime(Original) ||
      (With.Takes == Hook::Reach::OfAllocator &&
       !Program.find(WantedSymbol("malloc"))))
    return true;
  if (!MayChangeCode)
    return false;
  const Elf64_Phdr *Index = Program.segment(PT_GNU_EH_FRAME);
  uintptr_t Stub = keeperFor(With, Original);
  uintptr_t Start = Program.startOf(*Code);
  uintptr_t Pages = alignDown(Start, pageSize());
  size_t Size = Start + Code->p_memsz - Pages;
  if (!Index || !Stub || !Program.segment(PT_LOAD, Stub) ||
      trySys(SYS_mprotect, Pages, Size, PROT_READ | PROT_WRITE | PROT_EXEC))
    return false;
  bool IsWhole = redirectCalls({Start, Start + Code->p_memsz},
                               Program.startOf(*Index), Original, Stub);
  protectAsLoaded(
      {PPPROFILER_ABI_VERSION, Program.bias(), Segments, Count, nullptr}, *Code,
      Pages, Size);
  return IsWhole;
}

bool hookProgramsAllocator(HookChooser Choose, SymbolList Symbols,
                           int (*TakesCall)(const abi::OwnAllocator *),
                           bool MayChangeCode) {
  bool IsWhole = true;
  for (auto *Each = FirstOwnAllocator; Each != EndOfOwnAllocators; ++Each) {
    Each->Hook = stubFor(Choose(Each->Symbol), Each->Function);
    __atomic_store_n(&Each->TakesCall, Each->Hook ? TakesCall : nullptr,
                     __ATOMIC_RELEASE);
    IsWhole &= Each->Hook != 0;
  }
  for (size_t Index = 0; const char *Symbol = Symbols(Index); ++Index)
    if (Hook With = Choose(Symbol); With.Function)
      IsWhole &= redirectProgramsCalls(Symbol, With, MayChangeCode);
  return IsWhole;
}

} // namespace ppprofiler::rt::os
