#include "Warning.h"

#include "Locks.h"
#include "Process.h"
#include "platform/Syscall.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

namespace ppprofiler::rt {

static FileIdentity StandardError;
static bool HasWarned;

FileIdentity FileIdentity::of(long Descriptor) {
  struct stat Status;
  Status.st_dev = 0;
  Status.st_ino = 0;
  sys(SYS_fstat, Descriptor, &Status);
  return {Status.st_dev, Status.st_ino};
}

bool FileIdentity::isOpenAs(long Descriptor) const {
  FileIdentity Now = of(Descriptor);
  return Now.Inode != 0 && Now.Inode == Inode && Now.Device == Device;
}

void rememberStandardError() {
  StandardError = FileIdentity::of(STDERR_FILENO);
}

long writeHarmlessly(long Descriptor, Bytes Data) {
  uint64_t Pending = 0;
  sys(SYS_rt_sigpending, &Pending, sizeof(Pending));
  long Result = sys(SYS_write, Descriptor, Data.Data, Data.Size);
  if (Result == -EPIPE || Result == -EFBIG) {
    uint64_t Raised =
        signalBit(Result == -EPIPE ? SIGPIPE : SIGXFSZ) & ~Pending;
    timespec AtOnce = {0, 0};
    sys(SYS_rt_sigtimedwait, &Raised, 0, &AtOnce, sizeof(Raised));
  }
  return Result;
}

long writeAll(long Descriptor, Bytes Data) {
  while (!Data.empty()) {
    long Result = writeHarmlessly(Descriptor, Data);
    if (Result <= 0)
      return Result < 0 ? Result : -ENOSPC;
    Data = Data.from(Result);
  }
  return 0;
}

void warn(Bytes A, Bytes B, Bytes C, Bytes D, Bytes E) {
  if (TheProcess.Sandboxed || !StandardError.isOpenAs(STDERR_FILENO) ||
      __atomic_exchange_n(&HasWarned, true, __ATOMIC_RELAXED))
    return;
  static Text<1024> Line;
  Line.clear() << "ppprofiler: ";
  constexpr size_t LongestPart = 200;
  const Bytes Parts[] = {A, B, C, D, E};
  for (Bytes Part : Parts)
    for (const char &Byte : Bytes(Part.Data, lesser(Part.Size, LongestPart)))
      Line << (static_cast<uint8_t>(Byte) < ' ' ? "?" : Bytes(&Byte, 1));
  writeHarmlessly(STDERR_FILENO, (Line << "\n").bytes());
}

Bytes describeError(long Result) {
  switch (-Result) {
  case EACCES:
  case EPERM:
    return "permission denied";
  case EDQUOT:
    return "the disk quota is used up";
  case EEXIST:
    return "other files have that name and all its variants";
  case EFBIG:
    return "the file size limit is reached";
  case EISDIR:
    return "it is a directory";
  case EMFILE:
  case ENFILE:
    return "too many open files";
  case ENAMETOOLONG:
    return "the name is too long";
  case ENODEV:
    return "the file system cannot map files";
  case ENOENT:
    return "no such directory";
  case ENOMEM:
    return "out of memory";
  case ENOSPC:
    return "the disk is full";
  case ENOTDIR:
    return "part of the path is not a directory";
  case EROFS:
    return "the file system is read-only";
  case ESPIPE:
    return "it is not a regular file";
  default:
    static Text<32> Words;
    return (Words.clear() << "system error ").number(-Result).bytes();
  }
}

} // namespace ppprofiler::rt
