#include "os/File.h"

#include "Internal.h"
#include "Syscall.h"
#include "os/Memory.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

namespace ppprofiler::rt::os {

static constexpr char WriterAttribute[] = "user.ppprofiler.pid";
/// MADV_POPULATE_WRITE, which older headers lack.
static constexpr int PopulateWritable = 23;

static Descriptor openFile(const char *Path, int Flags) {
  return trySys(SYS_openat, AT_FDCWD, Path, Flags | O_CLOEXEC,
                S_IRUSR | S_IWUSR);
}

FileIdentity FileIdentity::of(Descriptor File) {
  struct stat Status;
  zeroBytes(&Status, sizeof(Status));
  trySys(SYS_fstat, File, &Status);
  return {Status.st_dev, Status.st_ino};
}

FileIdentity FileIdentity::ofRoot() {
  struct stat Status;
  zeroBytes(&Status, sizeof(Status));
  trySys(SYS_newfstatat, AT_FDCWD, "/", &Status, 0);
  return {Status.st_dev, Status.st_ino};
}

bool leadsToDirectory(const char *Path) {
  struct stat Status;
  Status.st_mode = 0;
  trySys(SYS_newfstatat, AT_FDCWD, Path, &Status, 0);
  return S_ISDIR(Status.st_mode);
}

Result makeDirectory(const char *Path) {
  return trySys(SYS_mkdirat, AT_FDCWD, Path, 0777);
}

FileKind kindOfFile(const char *Path) {
  struct stat Status;
  Status.st_mode = 0;
  if (trySys(SYS_newfstatat, AT_FDCWD, Path, &Status, AT_SYMLINK_NOFOLLOW) != 0)
    return FileKind::Unknown;
  switch (Status.st_mode & S_IFMT) {
  case S_IFLNK:
    return FileKind::Link;
  case S_IFREG:
    return FileKind::Regular;
  case S_IFDIR:
    return FileKind::Directory;
  default:
    return FileKind::Device;
  }
}

/// Fails unless the name still led to File when its lock was taken: another
/// process may have taken it for abandoned, and removed it.
static Descriptor lock(Descriptor File) {
  if (File < 0)
    return File;
  struct stat Status;
  Status.st_nlink = 0;
  // A file system without locks cannot protect anyone, but can still be used.
  if (trySys(SYS_flock, File, LOCK_EX | LOCK_NB) != -EWOULDBLOCK &&
      trySys(SYS_fstat, File, &Status) == 0 && Status.st_nlink > 0)
    return File;
  closeFile(File);
  return -EEXIST;
}

Descriptor createLocked(const char *Path) {
  return lock(openFile(Path, O_RDWR | O_CREAT | O_EXCL));
}

Descriptor openAbandoned(const char *Path) {
  return lock(openFile(Path, O_RDWR | O_NOFOLLOW | O_NONBLOCK));
}

// overlayfs locks its own file, but maps the one beneath.
bool mappingKeepsLock(Descriptor File) {
  struct statfs System;
  System.f_type = 0;
  trySys(SYS_fstatfs, File, &System);
  return System.f_type != OVERLAYFS_SUPER_MAGIC;
}

Descriptor openToAppend(const char *Path) {
  return openFile(Path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK);
}

Descriptor moveAside(Descriptor File) {
  constexpr int LeastNumber = 500;
  Descriptor Moved = trySys(SYS_fcntl, File, F_DUPFD_CLOEXEC, LeastNumber);
  if (Moved < 0)
    return File;
  closeFile(File);
  return Moved;
}

Descriptor standardError() { return STDERR_FILENO; }
void closeFile(Descriptor File) { trySys(SYS_close, File); }
void removeFile(const char *Path) { trySys(SYS_unlinkat, AT_FDCWD, Path, 0); }

Result readStart(Descriptor File, void *To, size_t Size) {
  return trySys(SYS_pread64, File, To, Size, 0);
}

Bytes readKernelFile(const char *Path, char *Buffer, size_t Capacity) {
  Descriptor File = openFile(Path, O_RDONLY);
  if (File < 0)
    return {};
  Result Size = readStart(File, Buffer, Capacity);
  closeFile(File);
  return {Buffer, static_cast<size_t>(max<Result>(Size, 0))};
}

static Result writeHarmlessly(Descriptor File, Bytes Data) {
  uint64_t Pending = 0;
  trySys(SYS_rt_sigpending, &Pending, sizeof(Pending));
  Result Written = trySys(SYS_write, File, Data.Data, Data.Size);
  if (Written == -EPIPE || Written == -EFBIG) {
    // One that was pending before is the program's, and stays.
    uint64_t Raised =
        signalBit(Written == -EPIPE ? SIGPIPE : SIGXFSZ) & ~Pending;
    timespec AtOnce = {0, 0};
    trySys(SYS_rt_sigtimedwait, &Raised, 0, &AtOnce, sizeof(Raised));
  }
  return Written;
}

Result writeAll(Descriptor File, Bytes Data) {
  while (!Data.empty()) {
    Result Written = writeHarmlessly(File, Data);
    if (Written <= 0)
      return Written < 0 ? Written : -ENOSPC;
    Data = Data.from(Written);
  }
  return 0;
}

Result resizeFile(Descriptor File, uint64_t Size) {
  return trySys(SYS_ftruncate, File, Size);
}

uint64_t fileSizeLimit() {
  return isSandboxed() ? 0 : limitOf(RLIMIT_FSIZE, 0);
}

void setWriter(Descriptor File, int Pid) {
  trySys(SYS_fsetxattr, File, WriterAttribute, &Pid, sizeof(Pid), 0);
}

int writerOf(Descriptor File) {
  int Pid = 0;
  trySys(SYS_fgetxattr, File, WriterAttribute, &Pid, sizeof(Pid));
  return Pid;
}

Result mapFile(Descriptor File, uint64_t Size) {
  Result Start =
      trySys(SYS_mmap, 0, Size, PROT_READ | PROT_WRITE, MAP_SHARED, File, 0);
  if (Start >= 0) {
    // Reading ahead would fill the page cache with the hole's zeros.
    trySys(SYS_madvise, Start, Size, MADV_RANDOM);
    trySys(SYS_madvise, Start, Size, MADV_DONTDUMP);
  }
  return Start;
}

// A store of our own to a page that the disk has no room for is SIGBUS. The
// kernel's is just an error, so before Linux 5.14 any call that stores will do.
uint64_t populate(char *Start, uint64_t Size) {
  if (trySys(SYS_madvise, Start, Size, PopulateWritable) == 0)
    return Size;
  uint64_t Done = 0;
  for (; Done < Size &&
         trySys(SYS_clock_gettime, CLOCK_MONOTONIC, Start + Done) == 0;
       Done += pageSize())
    zeroBytes(Start + Done, sizeof(timespec));
  return Done;
}

bool isAbsolute(Bytes Path) { return Path.startsWith("/"); }
bool isNullDevice(Bytes Path) { return Path == "/dev/null"; }

Bytes currentDirectory(char (&Buffer)[LongestPath]) {
  Buffer[0] = 0;
  // A directory outside the root comes back as "(unreachable)...".
  return trySys(SYS_getcwd, Buffer, sizeof(Buffer)) > 0 && isAbsolute(Buffer)
             ? Bytes(Buffer)
             : Bytes();
}

} // namespace ppprofiler::rt::os
