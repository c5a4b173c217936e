// Joins a shared library to the process's one runtime. No symbol is involved,
// so version scripts and -Bsymbolic cannot split the profile.

#include "Module.h"
#include "layout/RuntimeNote.h"
#include "os/linux/ElfNotes.h"
#include "os/linux/Syscall.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

// The library may be linked without these: before glibc 2.34, or with -static.
#pragma weak dlopen
#pragma weak dlerror
#pragma weak dl_iterate_phdr
#pragma weak getauxval
#pragma weak __errno_location

namespace ppprofiler::rt {

using os::findNote;
using os::sys;

#pragma GCC visibility push(hidden)
/// The runtime as a shared library, from SharedRuntime.S.
extern "C" const char PPProfilerSharedRuntime[];
extern "C" const uint64_t PPProfilerSharedRuntimeSize;
#pragma GCC visibility pop

static abi::Connect Connect;
static abi::LoadedImage ThisImage;
/// Not so after dlmopen, nor in a static program. There the library has a libc
/// of its own, whose thread keys would overwrite the program's.
static bool SharesProgramsLibc;

static int inspectImage(dl_phdr_info *Info, size_t, void *) {
  abi::LoadedImage Image = {&ThisModule, Info->dlpi_addr, Info->dlpi_phdr,
                            Info->dlpi_phnum, Info->dlpi_name};
  for (size_t I = 0; I < Image.SegmentCount; ++I) {
    const Elf64_Phdr &Segment = Image.Segments[I];
    SharesProgramsLibc |= Segment.p_type == PT_INTERP &&
                          addressOf(Image.Segments) == getauxval(AT_PHDR);
    if (Segment.p_type == PT_LOAD &&
        addressOf(&ThisModule) - Image.Bias - Segment.p_vaddr < Segment.p_memsz)
      ThisImage = Image;
  }
  if (!Connect) {
    Bytes Note = findNote(Image, PPPROFILER_NOTE_NAME, PPPROFILER_NOTE_TYPE);
    if (Note.Size == sizeof(abi::Relative))
      Connect = reinterpret_cast<abi::Connect>(const_cast<char *>(
          Note.Data + *reinterpret_cast<const abi::Relative *>(Note.Data)));
  }
  return Connect && ThisImage.Probes;
}

static bool isTurnedOff(char **Environment) {
  for (char **Each = Environment; Each && *Each; ++Each)
    if (Bytes(*Each) == "PPPROFILER_MODE=off")
      return true;
  return false;
}

/// For a program that has no runtime. The library carries one, so that it works
/// wherever it is copied.
static void loadSharedRuntime() {
  if (os::limitOf(RLIMIT_FSIZE, 0) < PPProfilerSharedRuntimeSize)
    return;
  long File = sys(SYS_memfd_create, "ppprofiler", MFD_CLOEXEC);
  if (File < 0)
    return;
  // The loader remembers the name, so it must be one that the program will not
  // use for the same descriptor. A debugger opens it too, hence not "self".
  Text<64> Path;
  ((Path.clear() << "/proc/").number(sys(SYS_getpid)) << "/fd/././")
      .number(File);
  if (sys(SYS_write, File, PPProfilerSharedRuntime,
          PPProfilerSharedRuntimeSize) ==
          static_cast<long>(PPProfilerSharedRuntimeSize) &&
      !dlopen(Path.terminated(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE))
    dlerror();
  sys(SYS_close, File);
}

void ppprofilerAttach(int Count, char **Values, char **Environment) {
  if (!&dl_iterate_phdr)
    return;
  int Saved = errno;
  dl_iterate_phdr(inspectImage, nullptr);
  bool HasOwnHooks = ThisModule.EnterHook && ThisModule.ExitHook;
  if (!Connect && SharesProgramsLibc && !HasOwnHooks && &dlopen &&
      !isTurnedOff(Environment) && !getauxval(AT_SECURE)) {
    loadSharedRuntime();
    dl_iterate_phdr(inspectImage, nullptr);
  }
  abi::ProgramArguments Arguments = {Count, Values, Environment};
  if (Connect && ThisImage.Probes)
    Connect(&ThisImage, &Arguments);
  errno = Saved;
}

void ppprofilerDetach() {
  if (Connect && ThisImage.Probes)
    Connect(&ThisImage, nullptr);
}

} // namespace ppprofiler::rt
