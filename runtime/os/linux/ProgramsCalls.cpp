// Redirects the calls that an executable makes to a function of its own. They
// go through no slot, so its machine code is changed.

#include "ImportSlots.h"
#include "Internal.h"
#include "Protection.h"
#include "arch/DirectCalls.h"
#include "os/Image.h"
#include "os/LoadedCode.h"
#include "os/Memory.h"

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

bool redirectProgramsCalls(const char *Symbol, Hook With) {
  const auto *Segments = pointerAt<const Elf64_Phdr>(auxiliaryValue(AT_PHDR));
  size_t Count = auxiliaryValue(AT_PHNUM);
  LoadedModule Program;
  Program.open(programBias(Segments, Count), Segments, Count);
  const Elf64_Sym *Own = Program.find(WantedSymbol(Symbol));
  uintptr_t Original = Own ? Program.addressOfDefinition(*Own) : 0;
  const Elf64_Phdr *Code = Own ? Program.segment(PT_LOAD, Original) : nullptr;
  if (!Code || (With.Takes == Hook::Reach::OfAllocator &&
                !Program.find(WantedSymbol("malloc"))))
    return true;
  const Elf64_Phdr *Index = Program.segment(PT_GNU_EH_FRAME);
  uintptr_t Stub = stubFor(With, Original);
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

} // namespace ppprofiler::rt::os
