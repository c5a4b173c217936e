// Files. Nothing here raises a signal, follows a link in a path's last
// component, or leaves a descriptor to a program that is started later.

#ifndef PPPROFILER_OS_FILE_H
#define PPPROFILER_OS_FILE_H

#include "support/Result.h"

namespace ppprofiler::rt::os {

/// An open file. Functions that open one give a negative Result on failure.
using Descriptor = Result;

inline constexpr size_t LongestPath = 4096;

/// Tells whether a descriptor still names the file that it once did, as the
/// program may close any descriptor and reuse its number. Zero is no file.
struct FileIdentity {
  uint64_t Device;
  uint64_t Inode;

  static FileIdentity of(Descriptor File);
  /// The process's root directory.
  static FileIdentity ofRoot();
  bool operator==(FileIdentity Other) const {
    return Inode != 0 && Inode == Other.Inode && Device == Other.Device;
  }
  bool isOpenAs(Descriptor File) const { return *this == of(File); }
};

enum class FileKind { Unknown, Link, Regular, Directory, Device };
FileKind kindOfFile(const char *Path);

/// A new file, with the lock that tells others that its writer is alive. The
/// lock lasts while the file is open or mapped. -EEXIST if the name is taken.
/// Only its owner may read it, as a command line may hold a password.
Descriptor createLocked(const char *Path);
/// An existing file whose writer has ended, with its lock.
Descriptor openAbandoned(const char *Path);
/// On some file systems a lock ends with its descriptor, so a file whose lock
/// is free may still have a writer.
bool mappingKeepsLock(Descriptor File);
Descriptor openToAppend(const char *Path);
/// Renumbers File, out of the way of those that the program expects to get.
Descriptor moveAside(Descriptor File);
Descriptor standardError();
void closeFile(Descriptor File);
void removeFile(const char *Path);
/// -EEXIST if the name is taken.
Result makeDirectory(const char *Path);
/// Also through a symbolic link.
bool leadsToDirectory(const char *Path);

Result readStart(Descriptor File, void *To, size_t Size);
/// Call it with signals held back, so that those it raises can be discarded.
Result writeAll(Descriptor File, Bytes Data);
/// Size must be within fileSizeLimit().
Result resizeFile(Descriptor File, uint64_t Size);
uint64_t fileSizeLimit();

/// Notes a writer's pid beside the contents, where the file system can.
void setWriter(Descriptor File, int Pid);
/// Zero if unknown.
int writerOf(Descriptor File);

/// The address of a shared, writable mapping.
Result mapFile(Descriptor File, uint64_t Size);
/// Gives unwritten pages of such a mapping room on the disk, so that a store to
/// them cannot fault. Returns how many bytes from Start have it.
uint64_t populate(char *Start, uint64_t Size);

bool isAbsolute(Bytes Path);
/// The path whose contents are thrown away.
bool isNullDevice(Bytes Path);
/// In Buffer; empty if there is none.
Bytes currentDirectory(char (&Buffer)[LongestPath]);

} // namespace ppprofiler::rt::os

#endif
