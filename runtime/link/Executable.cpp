// Starts the runtime inside an executable, before any library's constructor.

#include "Module.h"
#include "entry/Startup.h"
#include "os/Memory.h"
#include "support/Numbers.h"

#include <sys/auxv.h>

namespace ppprofiler::rt {

static uintptr_t loadBias(const abi::LoadedImage &Image) {
  uintptr_t Headers = addressOf(Image.Segments);
  for (size_t I = 0; I < Image.SegmentCount; ++I) {
    const Elf64_Phdr &Segment = Image.Segments[I];
    if (Segment.p_type == PT_PHDR)
      return Headers - Segment.p_vaddr;
    // Without that, the headers are in the file's first page.
    if (Segment.p_type == PT_LOAD && Segment.p_offset == 0)
      return alignDown(Headers, os::pageSize()) - Segment.p_vaddr;
  }
  return 0;
}

// Sanitizers intercept dl_iterate_phdr, and may not have started yet.
void ppprofilerAttach(int Count, char **Values, char **Environment) {
  static bool IsAttached;
  if (IsAttached)
    return;
  IsAttached = true;
  abi::LoadedImage Image = {
      &ThisModule, 0, pointerAt<const Elf64_Phdr>(getauxval(AT_PHDR)),
      getauxval(AT_PHNUM), pointerAt<const char>(getauxval(AT_EXECFN))};
  Image.Bias = loadBias(Image);
  abi::ProgramArguments Arguments = {Count, Values, Environment};
  ppprofilerConnect(&Image, &Arguments);
}

void ppprofilerDetach() {}

__attribute__((used, section(".preinit_array"))) static void (*const First)(
    int, char **, char **) = ppprofilerAttach;

} // namespace ppprofiler::rt
