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

static void startAt(Bytes Part) {
  Bytes Before = Expanded.bytes();
  if (os::isAbsolute(Part))
    Expanded.clear();
  else if (!Before.empty() && !Before.endsWith("/"))
    Expanded << "/";
}

/// A directory's name is no pattern.
static void enterDirectory(Bytes Directory) {
  startAt(Directory);
  Expanded << Directory;
}

/// Goes on from the path so far. Returns whether the pattern has the pid.
static bool expand(const Process &P, Bytes Pattern) {
  bool HasPid = false;
  startAt(Pattern);
  for (Bytes Literal; !Pattern.empty();) {
    char Letter = takeFromPattern(Pattern, Literal);
    HasPid |= Letter == 'p';
    if (Letter == 'e')
      Expanded << P.Name;
    else if (Letter == 'p')
      Expanded.number(P.recording().Pid);
    else if (Letter == 'h')
      Expanded << os::hostName();
    else
      Expanded << (Letter ? Bytes(&Letter, 1) : Literal);
  }
  return HasPid;
}

/// Those above Expanded. Gives the error of the outermost that stays missing.
static Result makeDirectories() {
  Bytes Whole = Expanded.bytes();
  for (size_t End = 1; End < Whole.Size; ++End) {
    if (Whole.Data[End] != '/')
      continue;
    const char *Above = (Name.clear() << Bytes(Whole.Data, End)).terminated();
    if (os::leadsToDirectory(Above))
      continue;
    // Another process may be making it too.
    if (Result Error = os::makeDirectory(Above); Error < 0 && Error != -EEXIST)
      return Error;
  }
  return 0;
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

/// Whether nobody has a claim to an unlocked file. This process has one if it
/// wrote the file before an exec.
static bool isStale(os::Descriptor File, int OwnPid) {
  struct {
    format::FileHeader Header;
    format::ProcessRecord Process;
  } Start;
  zeroBytes(&Start, sizeof(Start));
  os::readStart(File, &Start, sizeof(Start));
  if (!(Bytes(Start.Header.Magic, sizeof(format::Magic)) ==
        Bytes(format::Magic, sizeof(format::Magic))))
    return os::writerOf(File) != OwnPid;
  if (Start.Process.End == format::Ending::Snapshot)
    return true;
  int Writer = static_cast<int>(Start.Process.Pid);
  return Writer != OwnPid &&
         (os::mappingKeepsLock(File) || !os::processExists(Writer));
}

/// A reader may have the old file mapped, so it is unlinked, never truncated.
static void removeIfStale(const char *FileName, int Pid) {
  os::Descriptor File = os::openAbandoned(FileName);
  if (File < 0)
    return;
  if (isStale(File, Pid))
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

static os::Descriptor createWithDirectories(const Process &P,
                                            unsigned FirstVariant,
                                            bool MayReplace) {
  int Pid = P.recording().Pid;
  os::Descriptor File = create(Pid, FirstVariant, MayReplace);
  // After a chroot, the path no longer means what the user meant.
  if (File != -ENOENT || !(P.StartRoot == os::FileIdentity::ofRoot()))
    return File;
  Result Error = makeDirectories();
  return Error < 0 ? Error : create(Pid, FirstVariant, MayReplace);
}

os::Descriptor createOutputFile(Process &P, Bytes DefaultPattern) {
  Bytes Pattern = P.Chosen.FilePattern;
  if (os::isNullDevice(Pattern) || os::isNullDevice(P.Chosen.Directory))
    return -ESPIPE;
  Expanded.clear() << P.StartDirectory;
  enterDirectory(P.Chosen.Directory);
  bool HasPid = expand(P, Pattern);
  if (Pattern.empty() || Pattern.endsWith("/") ||
      os::kindOfFile(Expanded.terminated()) == os::FileKind::Directory)
    HasPid |= expand(P, DefaultPattern);
  // A forked child leaves the plain name to its parent, even one that has
  // ended. A file that has our pid in its name is never an older run's to
  // replace, as containers reuse pids.
  unsigned FirstVariant = P.recording().Pid != P.FirstPid && !HasPid ? 1 : 0;
  P.FirstFlags &= ~format::ProcessHasChosenName;
  if (!HasPid && FirstVariant == 0)
    P.FirstFlags |= format::ProcessHasChosenName;
  // A start directory that has been removed stays so.
  os::Descriptor File = Pattern.empty() && P.Chosen.Directory.empty()
                            ? create(P.recording().Pid, FirstVariant, !HasPid)
                            : createWithDirectories(P, FirstVariant, !HasPid);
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
  Expanded.clear();
  expand(P, Pattern);
  return create(P.recording().Pid, 0, /*MayReplace=*/true);
}

} // namespace ppprofiler::rt
