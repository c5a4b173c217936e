// Starts the runtime inside an executable, before any library's constructor.

#include "Interposers.h"
#include "Module.h"
#include "entry/Startup.h"
#include "os/Image.h"
#include "os/Memory.h"
#include "os/linux/Internal.h"
#include "os/linux/Protection.h"
#include "os/linux/Syscall.h"
#include "support/Numbers.h"

#include <sys/auxv.h>
#include <sys/mman.h>

namespace ppprofiler::rt {

/// In memory, so that libraries find the runtime after
/// patchelf has moved the note.
static void correctNote(const abi::LoadedImage &Image, uint32_t Version) {
  uintptr_t Note = addressOf(findRuntimeNote(Image, Version));
  auto Distance = static_cast<abi::Relative>(
      reinterpret_cast<uintptr_t>(ppprofilerConnect) - Note);
  const Elf64_Phdr *Segment = Note ? segmentAt(Image, Note) : nullptr;
  if (!Segment || *pointerAt<abi::Relative>(Note) == Distance)
    return;
  uintptr_t Page = alignDown(Note, os::pageSize());
  if (os::sys(SYS_mprotect, Page, os::pageSize(),
              os::protectionOf(*Segment) | PROT_WRITE) < 0)
    return;
  *pointerAt<abi::Relative>(Note) = Distance;
  os::protectAsLoaded(Image, *Segment, Page, os::pageSize());
}

// Sanitizers intercept dl_iterate_phdr, and may not have started yet.
static void attachProgram(int Count, char **Values, char **Environment) {
  static bool IsAttached;
  if (IsAttached)
    return;
  IsAttached = true;
  abi::LoadedImage Image = {
      PPPROFILER_ABI_VERSION, 0,
      pointerAt<const Elf64_Phdr>(os::auxiliaryValue(AT_PHDR)),
      os::auxiliaryValue(AT_PHNUM),
      pointerAt<const char>(os::auxiliaryValue(AT_EXECFN))};
  Image.Bias = os::programBias(Image.Segments, Image.SegmentCount);
  describeOwnLink(Image);
  for (uint32_t Version = PPPROFILER_FIRST_ABI_VERSION;
       Version <= PPPROFILER_ABI_VERSION; ++Version)
    correctNote(Image, Version);
  findInterposedFunctions(Image);
  abi::ProgramArguments Arguments = {Count, Values, Environment};
  ppprofilerConnect(&Image, &Arguments);
}

// For a linker script that has no .preinit_array. musl runs only this one.
void ppprofilerAttach(int Count, char **Values, char **Environment) {
  if (&gnu_get_libc_version)
    attachProgram(Count, Values, Environment);
}

void ppprofilerDetach() {}

__attribute__((used, section(".preinit_array"))) static void (*const First)(
    int, char **, char **) = attachProgram;

} // namespace ppprofiler::rt
