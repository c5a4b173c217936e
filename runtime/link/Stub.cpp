// Joins a shared library to the process's one runtime. No symbol is involved,
// so version scripts and -Bsymbolic cannot split the profile.

#include "Module.h"
#include "arch/Processor.h"
#include "core/Settings.h"
#include "core/Units.h"
#include "os/linux/Syscall.h"
#include "os/linux/Trial.h"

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
#pragma weak __errno_location

/// glibc's own name for getauxval, which no mock replaces.
extern "C" __attribute__((weak, visibility("default"))) unsigned long
glibcsGetauxval(unsigned long) asm("__getauxval");

namespace ppprofiler::rt {

using os::sys;

#pragma GCC visibility push(hidden)
/// The runtime as a shared library, from SharedRuntime.S.
extern "C" const char PPProfilerSharedRuntime[];
extern "C" const uint64_t PPProfilerSharedRuntimeSize;
#pragma GCC visibility pop

/// Through the global offset table, it would make GNU ld send the library's own
/// calls of dlopen that way too, where they cannot be hooked.
static decltype(dlopen) *const volatile OpenLibrary = dlopen;

static abi::Connect Connect;
static abi::LoadedImage ThisImage;
/// Not so after dlmopen, nor in a static program. There the library has a libc
/// of its own, whose thread keys would overwrite the program's.
static bool SharesProgramsLibc;
/// Whether the process has one, even if it is too old or cannot be reached.
static bool HasRuntime;

/// Null if the note leads nowhere: it was moved, and its runtime has yet to
/// correct it.
static abi::Connect follow(const abi::LoadedImage &Image,
                           const abi::Relative &Note) {
  uintptr_t Target = addressOf(&Note) + Note;
  const Elf64_Phdr *Segment = segmentAt(Image, Target);
  return Segment && (Segment->p_flags & PF_X) && arch::isLandingPad(Target)
             ? reinterpret_cast<abi::Connect>(Target)
             : nullptr;
}

static int inspectImage(dl_phdr_info *Info, size_t, void *) {
  abi::LoadedImage Image = {PPPROFILER_ABI_VERSION, Info->dlpi_addr,
                            Info->dlpi_phdr, Info->dlpi_phnum, Info->dlpi_name};
  for (size_t I = 0; I < Image.SegmentCount; ++I)
    SharesProgramsLibc |= Image.Segments[I].p_type == PT_INTERP &&
                          addressOf(Image.Segments) == glibcsGetauxval(AT_PHDR);
  if (segmentAt(Image, addressOf(&ThisImage))) {
    describeOwnLink(Image);
    copyBytes(&ThisImage, &Image, sizeof(Image));
  }
  if (!HasRuntime && findRuntimeNote(Image, PPPROFILER_FIRST_ABI_VERSION)) {
    HasRuntime = true;
    if (const auto *Note = findRuntimeNote(Image, PPPROFILER_ABI_VERSION))
      Connect = follow(Image, *Note);
  }
  return HasRuntime && ThisImage.Version;
}

/// A bad value is for the runtime to warn of.
static Settings readSettings(char **Environment) {
  Settings Chosen;
  for (char **Each = Environment; Each && *Each; ++Each)
    Chosen.read(*Each);
  return Chosen;
}

/// An inherited seccomp filter may kill for the calls that loading takes.
static bool mayLoadRuntime(const Settings &Chosen) {
  if (Chosen.Recording == Mode::Off)
    return false;
  if (!Chosen.Sampling.IsOn || !os::Supervision::ofThisThread().HasFilter)
    return true;
  return os::tryInChildren(1, [](unsigned) {
           sys(SYS_memfd_create, 0, MFD_CLOEXEC);
           sys(SYS_readlinkat, AT_FDCWD);
         }) <= 0;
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

/// For a program that has no runtime. The library carries one, so that it works
/// wherever it is copied.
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
      !OpenLibrary(Path.terminated(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE))
    dlerror();
  sys(SYS_close, File);
}

void ppprofilerAttach(int Count, char **Values, char **Environment) {
  if (!&dl_iterate_phdr || !&gnu_get_libc_version)
    return;
  int Saved = errno;
  dl_iterate_phdr(inspectImage, nullptr);
  abi::ProgramArguments Arguments = {Count, Values, Environment};
  bool HasOwnHooks = ThisImage.EnterHook && ThisImage.ExitHook;
  giveHooks(ThisImage, ThisImage.EnterHook, ThisImage.ExitHook);
  if (!HasRuntime && SharesProgramsLibc && !HasOwnHooks && OpenLibrary &&
      !glibcsGetauxval(AT_SECURE) &&
      mayLoadRuntime(readSettings(Environment))) {
    loadSharedRuntime();
    dl_iterate_phdr(inspectImage, nullptr);
  }
  if (Connect && ThisImage.Version)
    Connect(&ThisImage, &Arguments);
  errno = Saved;
}

void ppprofilerDetach() {
  if (Connect && ThisImage.Version)
    Connect(&ThisImage, nullptr);
}

} // namespace ppprofiler::rt
