// Joins a shared library to the process's one runtime. No symbol is involved,
// so version scripts and -Bsymbolic cannot split the profile.

#include "Module.h"
#include "arch/Processor.h"
#include "core/Settings.h"
#include "os/linux/Syscall.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

// The library may be linked without these: before glibc 2.34, or with -static.
#pragma weak dlopen
#pragma weak dlerror
#pragma weak dl_iterate_phdr
#pragma weak getauxval
#pragma weak __errno_location

namespace ppprofiler::rt {

using os::sys;

#pragma GCC visibility push(hidden)
/// The runtime as a shared library, from SharedRuntime.S.
extern "C" const char PPProfilerSharedRuntime[];
extern "C" const uint64_t PPProfilerSharedRuntimeSize;
#pragma GCC visibility pop

static abi::Connect2 Connect;
/// That of a runtime which knows only probe ABI 1.
static abi::Connect OldConnect;
static abi::LoadedImage ThisImage;
/// Not so after dlmopen, nor in a static program. There the library has a libc
/// of its own, whose thread keys would overwrite the program's.
static bool SharesProgramsLibc;
/// Whether the process has one, even if it cannot be reached.
static bool HasRuntime;

/// Null if the note leads nowhere: it was moved, and its runtime is too old to
/// correct it, or has not run yet.
template <typename Function>
static Function follow(const abi::LoadedImage &Image,
                       const abi::Relative &Note) {
  uintptr_t Target = addressOf(&Note) + Note;
  const Elf64_Phdr *Segment = segmentAt(Image, Target);
  if (!Segment || !(Segment->p_flags & PF_X))
    return nullptr;
  // The function starts with one in every release.
  return arch::isLandingPad(Target) ? reinterpret_cast<Function>(Target)
                                    : nullptr;
}

static int inspectImage(dl_phdr_info *Info, size_t, void *) {
  abi::LoadedImage Image = {&ThisModule, Info->dlpi_addr, Info->dlpi_phdr,
                            Info->dlpi_phnum, Info->dlpi_name};
  for (size_t I = 0; I < Image.SegmentCount; ++I)
    SharesProgramsLibc |= Image.Segments[I].p_type == PT_INTERP &&
                          addressOf(Image.Segments) == getauxval(AT_PHDR);
  if (segmentAt(Image, addressOf(&ThisModule)))
    ThisImage = Image;
  if (const abi::Relative *Note =
          HasRuntime ? nullptr
                     : findRuntimeNote(Image, PPPROFILER_NOTE_CONNECT2)) {
    HasRuntime = true;
    Connect = follow<abi::Connect2>(Image, *Note);
  } else if (const abi::Relative *Old =
                 HasRuntime || OldConnect
                     ? nullptr
                     : findRuntimeNote(Image, PPPROFILER_NOTE_CONNECT)) {
    OldConnect = follow<abi::Connect>(Image, *Old);
  }
  return HasRuntime && ThisImage.Probes;
}

/// A bad value is for the runtime to warn of.
static bool isTurnedOff(char **Environment) {
  Settings Chosen;
  for (char **Each = Environment; Each && *Each; ++Each)
    Chosen.read(*Each);
  return Chosen.Recording == Mode::Off;
}

/// Names an open file in /proc, and returns whether that name leads to it.
static bool nameDescriptor(Result File, Text<96> &Path) {
  // A debugger opens the name too, hence not "self". The link gives the ids
  // that this /proc knows, which in a pid namespace are not getpid's.
  char Thread[48];
  Result Size = sys(SYS_readlinkat, AT_FDCWD, &"/proc/thread-self"[0],
                    &Thread[0], sizeof(Thread));
  if (Size <= 0)
    return false;
  // The loader remembers the name, so it must be one that the program will not
  // use for the same descriptor.
  (Path.clear() << "/proc/" << Bytes(Thread, Size) << "/fd/././").number(File);
  struct stat Named, Open;
  return sys(SYS_newfstatat, AT_FDCWD, Path.terminated(), &Named, 0) == 0 &&
         sys(SYS_fstat, File, &Open) == 0 && Named.st_dev == Open.st_dev &&
         Named.st_ino == Open.st_ino;
}

/// For a program that has no runtime, or one that is too old. The library
/// carries one, so that it works wherever it is copied.
static void loadSharedRuntime() {
  if (os::limitOf(RLIMIT_FSIZE, 0) < PPProfilerSharedRuntimeSize)
    return;
  long File = sys(SYS_memfd_create, "ppprofiler", MFD_CLOEXEC);
  if (File < 0)
    return;
  Text<96> Path;
  if (nameDescriptor(File, Path) &&
      sys(SYS_write, File, PPProfilerSharedRuntime,
          PPProfilerSharedRuntimeSize) ==
          static_cast<long>(PPProfilerSharedRuntimeSize) &&
      !dlopen(Path.terminated(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE))
    dlerror();
  sys(SYS_close, File);
}

void ppprofilerAttach(int Count, char **Values, char **Environment) {
  if (!&dl_iterate_phdr || !&gnu_get_libc_version)
    return;
  int Saved = errno;
  dl_iterate_phdr(inspectImage, nullptr);
  abi::ProgramArguments Arguments = {Count, Values, Environment};
  abi::Units Own = ownUnits();
  // It knows whether the program has hooks of its own.
  if (OldConnect && ThisImage.Probes)
    OldConnect(&ThisImage, &Arguments);
  for (abi2::Unit &Each : Own) {
    Each.EnterHook = ThisModule.EnterHook;
    Each.ExitHook = ThisModule.ExitHook;
  }
  bool HasOwnHooks = ThisModule.EnterHook && ThisModule.ExitHook;
  if (!HasRuntime && SharesProgramsLibc && !HasOwnHooks && &dlopen &&
      !isTurnedOff(Environment) && !getauxval(AT_SECURE)) {
    loadSharedRuntime();
    dl_iterate_phdr(inspectImage, nullptr);
  }
  if (Connect && ThisImage.Probes)
    Connect(&ThisImage, &Arguments, &Own);
  errno = Saved;
}

void ppprofilerDetach() {
  abi::Units Own = ownUnits();
  if (Connect && ThisImage.Probes)
    Connect(&ThisImage, nullptr, &Own);
  if (OldConnect && ThisImage.Probes)
    OldConnect(&ThisImage, nullptr);
}

} // namespace ppprofiler::rt
