#include "OutputFile.h"

#include "Process.h"
#include "platform/Syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>

namespace ppprofiler::rt {

using Path = Text<PATH_MAX>;

// These are static, as the first call may be on a small signal stack.
static Path Expanded;
static Path Output;
static Path Snapshot;

static constexpr unsigned MaxVariants = 1000;
/// A CSV file has no other place to say whose it is.
static constexpr char WriterAttribute[] = "user.ppprofiler.pid";

static void expand(Bytes Pattern, Bytes Directory) {
  Expanded.clear();
  if (!Pattern.startsWith("/") && !Directory.empty())
    Expanded << Directory << "/";
  for (size_t I = 0; I < Pattern.Size; ++I) {
    bool IsPattern = Pattern.Data[I] == '%' && I + 1 < Pattern.Size;
    char Letter = IsPattern ? Pattern.Data[++I] : '\0';
    if (Letter == 'e') {
      Expanded << TheProcess.Name;
    } else if (Letter == 'p') {
      Expanded.number(recording().Pid);
    } else if (Letter == 'h') {
      static utsname System;
      sys(SYS_uname, &System);
      Expanded << System.nodename;
    } else {
      Expanded << Bytes(Pattern.Data + I, 1);
    }
  }
}

static void nameVariant(Path &Name, unsigned Variant) {
  Bytes Stem = Expanded.bytes();
  Bytes Extension;
  if (Stem.endsWith(".ppp") || Stem.endsWith(".csv")) {
    Extension = Stem.from(Stem.Size - 4);
    Stem.Size -= 4;
  }
  Name.clear() << Stem;
  if (Variant > 0)
    (Name << ".").number(recording().Pid);
  if (Variant > 1)
    (Name << "-").number(Variant);
  Name << Extension;
}

/// Whether this process wrote the file before an exec, or one that had its pid.
static bool hasOurPid(long File) {
  struct {
    format::FileHeader Header;
    format::ProcessRecord Process;
  } Start;
  zeroBytes(&Start, sizeof(Start));
  sys(SYS_pread64, File, &Start, sizeof(Start), 0);
  int Writer = 0;
  if (Bytes(Start.Header.Magic, sizeof(format::Magic)) ==
      Bytes(format::Magic, sizeof(format::Magic))) {
    if (Start.Process.End != format::Ending::Snapshot)
      Writer = static_cast<int>(Start.Process.Pid);
  } else {
    sys(SYS_fgetxattr, File, WriterAttribute, &Writer, sizeof(Writer));
  }
  return Writer == recording().Pid;
}

/// Whether the name still led to File when its lock was taken.
static bool lockIfLinked(long File) {
  struct stat Status;
  Status.st_nlink = 0;
  // A file system without locks cannot protect anyone, but can still be used.
  return sys(SYS_flock, File, LOCK_EX | LOCK_NB) != -EWOULDBLOCK &&
         sys(SYS_fstat, File, &Status) == 0 && Status.st_nlink > 0;
}

/// A reader may have the old file mapped, so it is unlinked, never truncated.
static void removeIfStale(const char *Name) {
  long File = sys(SYS_openat, AT_FDCWD, Name,
                  O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (File < 0)
    return;
  if (lockIfLinked(File) && !hasOurPid(File))
    sys(SYS_unlinkat, AT_FDCWD, Name, 0);
  sys(SYS_close, File);
}

static long createNew(const char *Name) {
  long File = sys(SYS_openat, AT_FDCWD, Name,
                  O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (File < 0 || lockIfLinked(File))
    return File;
  sys(SYS_close, File);
  return -EEXIST;
}

static long createAs(const char *Name, bool MayReplace) {
  long File = createNew(Name);
  if (File != -EEXIST)
    return File;
  struct stat Status;
  Status.st_mode = 0;
  if (sys(SYS_newfstatat, AT_FDCWD, Name, &Status, AT_SYMLINK_NOFOLLOW) != 0 ||
      S_ISLNK(Status.st_mode))
    return -EEXIST;
  if (!S_ISREG(Status.st_mode))
    return S_ISDIR(Status.st_mode) ? -EISDIR : -ESPIPE;
  if (!MayReplace)
    return -EEXIST;
  removeIfStale(Name);
  return createNew(Name);
}

static long create(Path &Name, unsigned FirstVariant, bool MayReplace) {
  long File = -EEXIST;
  for (unsigned Variant = FirstVariant;
       File == -EEXIST && Variant < MaxVariants; ++Variant) {
    nameVariant(Name, Variant);
    File = Name.overflowed() || Expanded.overflowed()
               ? -ENAMETOOLONG
               : createAs(Name.terminated(), MayReplace && Variant == 0);
  }
  return File;
}

static bool mentionsPid(Bytes Pattern) {
  for (; !Pattern.empty(); Pattern = Pattern.from(1))
    if (Pattern.startsWith("%p"))
      return true;
  return false;
}

long createOutputFile(Bytes Pattern) {
  bool IsCsv = TheProcess.RecordingMode == Mode::Csv;
  if (Pattern == "/dev/null")
    return -ESPIPE;
  if (Pattern.empty())
    Pattern = IsCsv ? "ppprofile.csv" : "ppprofile.%e.%p.ppp";
  expand(Pattern, TheProcess.StartDirectory);
  // A forked child leaves the plain name to its parent, even one that has
  // ended. A file that has our pid in its name is never an older run's to
  // replace, as containers reuse pids.
  bool IsChild = recording().Pid != TheProcess.FirstPid;
  bool HasPid = mentionsPid(Pattern);
  long File = create(Output, IsChild && !HasPid ? 1 : 0, !HasPid);
  if (File < 0)
    warn("nothing is recorded: cannot create ", Output.bytes(), ": ",
         describeError(File));
  else if (IsCsv)
    sys(SYS_fsetxattr, File, WriterAttribute, &recording().Pid, sizeof(int), 0);
  return File;
}

const char *outputPath() { return Output.terminated(); }

long reopenOutputFile(FileIdentity Expected) {
  long File = sys(SYS_openat, AT_FDCWD, outputPath(),
                  O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (File < 0 || Expected.isOpenAs(File))
    return File;
  sys(SYS_close, File);
  return -ENOENT;
}

void abandonOutputFile(long Error) {
  warn("nothing is recorded: cannot write ", Output.bytes(), ": ",
       describeError(Error));
  sys(SYS_unlinkat, AT_FDCWD, Output.terminated(), 0);
}

long createSnapshotFile(Bytes Pattern) {
  expand(Pattern, {});
  return create(Snapshot, 0, /*MayReplace=*/true);
}

} // namespace ppprofiler::rt
