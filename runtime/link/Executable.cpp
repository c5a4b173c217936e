// Starts the runtime inside an executable, before any library's constructor.

#include "Module.h"
#include "entry/Startup.h"
#include "os/Image.h"
#include "support/Numbers.h"

#include <sys/auxv.h>

namespace ppprofiler::rt {

// Sanitizers intercept dl_iterate_phdr, and may not have started yet.
void ppprofilerAttach(int Count, char **Values, char **Environment) {
  static bool IsAttached;
  if (IsAttached)
    return;
  IsAttached = true;
  abi::LoadedImage Image = {
      &ThisModule, 0, pointerAt<const Elf64_Phdr>(getauxval(AT_PHDR)),
      getauxval(AT_PHNUM), pointerAt<const char>(getauxval(AT_EXECFN))};
  Image.Bias = os::programBias(Image.Segments, Image.SegmentCount);
  abi::ProgramArguments Arguments = {Count, Values, Environment};
  ppprofilerConnect(&Image, &Arguments);
}

void ppprofilerDetach() {}

__attribute__((used, section(".preinit_array"))) static void (*const First)(
    int, char **, char **) = ppprofilerAttach;

} // namespace ppprofiler::rt
