#include "OutputFile.h"

#include "Process.h"
#include "Warning.h"
#include "os/Process.h"

namespace ppprofiler::rt {

using Path = Text<os::LongestPath>;

// Scratch space, which is static as the first call may be on a small signal
// stack.
static Path Expanded;
static Path Name;

static constexpr unsigned MaxVariants = 1000;

static void expand(const Process &P, Bytes Pattern, Bytes Directory) {
  Expanded.clear();
  if (!os::isAbsolute(Pattern) && !Directory.empty())
    Expanded << Directory << "/";
  for (size_t I = 0; I < Pattern.Size; ++I) {
    bool IsPattern = Pattern.Data[I] == '%' && I + 1 < Pattern.Size;
    char Letter = IsPattern ? Pattern.Data[++I] : '\0';
    if (Letter == 'e') {
      Expanded << P.Name;
    } else if (Letter == 'p') {
      Expanded.number(P.recording().Pid);
    } else if (Letter == 'h') {
      Expanded << os::hostName();
    } else {
      Expanded << Bytes(Pattern.Data + I, 1);
    }
  }
}

static void nameVariant(int Pid, unsigned Variant) {
  Bytes Stem = Expanded.bytes();
  Bytes Extension;
  if (Stem.endsWith(".ppp") || Stem.endsWith(".csv")) {
    Extension = Stem.from(Stem.Size - 4);
    Stem.Size -= 4;
  }
  Name.clear() << Stem;
  if (Variant > 0)
    (Name << ".").number(Pid);
  if (Variant > 1)
    (Name << "-").number(Variant);
  Name << Extension;
}

/// It is our pid if this process wrote the file before an exec.
static int writerOf(os::Descriptor File) {
  struct {
    format::FileHeader Header;
    format::ProcessRecord Process;
  } Start;
  zeroBytes(&Start, sizeof(Start));
  os::readStart(File, &Start, sizeof(Start));
  if (!(Bytes(Start.Header.Magic, sizeof(format::Magic)) ==
        Bytes(format::Magic, sizeof(format::Magic))))
    return os::writerOf(File);
  return Start.Process.End == format::Ending::Snapshot
             ? 0
             : static_cast<int>(Start.Process.Pid);
}

/// A reader may have the old file mapped, so it is unlinked, never truncated.
static void removeIfStale(const char *FileName, int Pid) {
  os::Descriptor File = os::openAbandoned(FileName);
  if (File < 0)
    return;
  if (writerOf(File) != Pid)
    os::removeFile(FileName);
  os::closeFile(File);
}

static os::Descriptor createAs(const char *FileName, int Pid, bool MayReplace) {
  os::Descriptor File = os::createLocked(FileName);
  if (File != -EEXIST)
    return File;
  os::FileKind Kind = os::kindOfFile(FileName);
  if (Kind == os::FileKind::Directory)
    return -EISDIR;
  if (Kind == os::FileKind::Device)
    return -ESPIPE;
  if (Kind != os::FileKind::Regular || !MayReplace)
    return -EEXIST;
  removeIfStale(FileName, Pid);
  return os::createLocked(FileName);
}

static os::Descriptor create(int Pid, unsigned FirstVariant, bool MayReplace) {
  os::Descriptor File = -EEXIST;
  for (unsigned Variant = FirstVariant;
       File == -EEXIST && Variant < MaxVariants; ++Variant) {
    nameVariant(Pid, Variant);
    File = Name.overflowed() || Expanded.overflowed()
               ? -ENAMETOOLONG
               : createAs(Name.terminated(), Pid, MayReplace && Variant == 0);
  }
  return File;
}

static bool mentionsPid(Bytes Pattern) {
  for (; !Pattern.empty(); Pattern = Pattern.from(1))
    if (Pattern.startsWith("%p"))
      return true;
  return false;
}

os::Descriptor createOutputFile(Process &P, Bytes DefaultPattern) {
  Bytes Pattern =
      P.Chosen.FilePattern.empty() ? DefaultPattern : P.Chosen.FilePattern;
  if (os::isNullDevice(Pattern))
    return -ESPIPE;
  expand(P, Pattern, P.StartDirectory);
  // A forked child leaves the plain name to its parent, even one that has
  // ended. A file that has our pid in its name is never an older run's to
  // replace, as containers reuse pids.
  int Pid = P.recording().Pid;
  bool HasPid = mentionsPid(Pattern);
  os::Descriptor File =
      create(Pid, Pid != P.FirstPid && !HasPid ? 1 : 0, !HasPid);
  if (File < 0)
    warn("nothing is recorded: cannot create ", Name.bytes(), ": ",
         describeError(File));
  else
    P.OutputPath = P.Memory.copy(Name.bytes());
  return File;
}

os::Descriptor reopenOutputFile(const Process &P, os::FileIdentity Expected) {
  os::Descriptor File = os::openToAppend(P.OutputPath.Data);
  if (File < 0 || Expected.isOpenAs(File))
    return File;
  os::closeFile(File);
  return -ENOENT;
}

void abandonOutputFile(const Process &P, Result Error) {
  warn("nothing is recorded: cannot write ", P.OutputPath, ": ",
       describeError(Error));
  os::removeFile(P.OutputPath.Data);
}

os::Descriptor createSnapshotFile(const Process &P, Bytes Pattern) {
  expand(P, Pattern, {});
  return create(P.recording().Pid, 0, /*MayReplace=*/true);
}

} // namespace ppprofiler::rt
