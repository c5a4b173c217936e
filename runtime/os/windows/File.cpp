// A descriptor is a handle. Its sharing mode stands in for a lock: a file that
// is open or mapped for writing cannot be opened by one who refuses writers.

#include "os/File.h"

#include "Names.h"

namespace ppprofiler::rt::os {

static constexpr DWORD SharesAll =
    FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

namespace {

/// Lets the process's user alone open a new file, whatever its directory would
/// pass on. The functions that build this are in advapi32, which the runtime
/// does not import.
class OwnerOnly {
public:
  /// Null if the system does not tell who the user is.
  SECURITY_ATTRIBUTES *attributes() {
    // What GetCurrentProcessToken() returns, which MinGW's headers may lack.
    constexpr Result ProcessToken = -4;
    ULONG Used = 0;
    if (Native.QueryToken(handleOf(ProcessToken), TokenUser, &Token,
                          sizeof(Token), &Used) < 0)
      return nullptr;
    const auto *User = static_cast<const SID *>(Token.Start.User.Sid);
    size_t UserSize =
        offsetof(SID, SubAuthority) + User->SubAuthorityCount * sizeof(DWORD);
    WORD EntrySize = offsetof(Entry, User) + UserSize;
    List.Start = {ACL_REVISION, 0, static_cast<WORD>(sizeof(ACL) + EntrySize),
                  /*AceCount=*/1, 0};
    List.Only.Header = {ACCESS_ALLOWED_ACE_TYPE, 0, EntrySize};
    List.Only.Rights = FILE_ALL_ACCESS;
    copyBytes(List.Only.User, User, UserSize);
    Security.Revision = SECURITY_DESCRIPTOR_REVISION;
    Security.Control = SE_DACL_PRESENT | SE_DACL_PROTECTED;
    Security.Dacl = &List.Start;
    Attributes = {sizeof(Attributes), &Security, /*bInheritHandle=*/FALSE};
    return &Attributes;
  }

private:
  /// An ACCESS_ALLOWED_ACE, with room for any user.
  struct Entry {
    ACE_HEADER Header;
    ACCESS_MASK Rights;
    char User[SECURITY_MAX_SID_SIZE];
  };
  struct {
    TOKEN_USER Start;
    char User[SECURITY_MAX_SID_SIZE];
  } Token;
  struct {
    ACL Start;
    Entry Only;
  } List;
  SECURITY_DESCRIPTOR Security;
  SECURITY_ATTRIBUTES Attributes;
};

} // namespace

static Descriptor openFile(const char *Path, DWORD Sharing, DWORD Creation,
                           SECURITY_ATTRIBUTES *Access = nullptr) {
  HANDLE File =
      CreateFileW(widePath(Path), GENERIC_READ | GENERIC_WRITE, Sharing, Access,
                  Creation, FILE_FLAG_OPEN_REPARSE_POINT, nullptr);
  if (File == INVALID_HANDLE_VALUE)
    return lastError();
  // Names such as CON and COM1 are devices in every directory.
  if (GetFileType(File) == FILE_TYPE_DISK)
    return addressOf(File);
  CloseHandle(File);
  return -ESPIPE;
}

FileIdentity FileIdentity::of(Descriptor File) {
  DWORD Type = File < 0 ? FILE_TYPE_UNKNOWN : GetFileType(handleOf(File));
  if (Type == FILE_TYPE_UNKNOWN)
    return {0, 0};
  BY_HANDLE_FILE_INFORMATION Facts;
  if (Type != FILE_TYPE_DISK ||
      !GetFileInformationByHandle(handleOf(File), &Facts))
    return {Type, static_cast<uint64_t>(File)};
  // Some file systems number no file.
  return {Facts.dwVolumeSerialNumber,
          max(uint64_t{Facts.nFileIndexHigh} << 32 | Facts.nFileIndexLow,
              uint64_t{1})};
}

// A process cannot change it.
FileIdentity FileIdentity::ofRoot() { return {0, 1}; }

bool leadsToDirectory(const char *Path) {
  // The parts of //server/share/ are no files, and cannot be made.
  unsigned Slashes = 0;
  for (char Byte : Bytes(Path))
    Slashes += Byte == '/';
  if (Bytes(Path).startsWith("//") && Slashes <= 3)
    return true;
  DWORD Attributes = GetFileAttributesW(widePath(Path));
  return Attributes != INVALID_FILE_ATTRIBUTES &&
         (Attributes & FILE_ATTRIBUTE_DIRECTORY);
}

Result makeDirectory(const char *Path) {
  return CreateDirectoryW(widePath(Path), nullptr) ? 0 : lastError();
}

FileKind kindOfFile(const char *Path) {
  DWORD Attributes = GetFileAttributesW(widePath(Path));
  if (Attributes == INVALID_FILE_ATTRIBUTES)
    return FileKind::Unknown;
  if (Attributes & FILE_ATTRIBUTE_REPARSE_POINT)
    return FileKind::Link;
  return Attributes & FILE_ATTRIBUTE_DIRECTORY ? FileKind::Directory
                                               : FileKind::Regular;
}

Descriptor createLocked(const char *Path) {
  // Like widePath's buffer, this is guarded by the ProcessLock.
  static OwnerOnly Owner;
  SECURITY_ATTRIBUTES *Access = Owner.attributes();
  if (!Access)
    return -EACCES;
  Descriptor File = openFile(Path, SharesAll, CREATE_NEW, Access);
  // That is the answer for a directory.
  return File == -EACCES && kindOfFile(Path) != FileKind::Unknown ? -EEXIST
                                                                  : File;
}

Descriptor openAbandoned(const char *Path) {
  return openFile(Path, SharesAll & ~FILE_SHARE_WRITE, OPEN_EXISTING);
}

// The view keeps a handle.
bool mappingKeepsLock(Descriptor) { return true; }

Descriptor openToAppend(const char *Path) {
  Descriptor File = openFile(Path, SharesAll, OPEN_EXISTING);
  if (File >= 0)
    SetFilePointer(handleOf(File), 0, nullptr, FILE_END);
  return File;
}

// No program expects a handle of a certain value.
Descriptor moveAside(Descriptor File) { return File; }

Descriptor standardError() {
  return static_cast<Descriptor>(addressOf(GetStdHandle(STD_ERROR_HANDLE)));
}

void closeFile(Descriptor File) { CloseHandle(handleOf(File)); }
void removeFile(const char *Path) { DeleteFileW(widePath(Path)); }

Result readStart(Descriptor File, void *To, size_t Size) {
  DWORD Read = 0;
  SetFilePointer(handleOf(File), 0, nullptr, FILE_BEGIN);
  return ReadFile(handleOf(File), To, Size, &Read, nullptr) ? Result{Read}
                                                            : lastError();
}

Result writeAll(Descriptor File, Bytes Data) {
  while (!Data.empty()) {
    DWORD Written = 0;
    if (!WriteFile(handleOf(File), Data.Data, min(Data.Size, 16 * Megabyte),
                   &Written, nullptr))
      return lastError();
    if (!Written)
      return -ENOSPC;
    Data = Data.from(Written);
  }
  return 0;
}

uint64_t fileSizeLimit() { return UINT64_MAX; }

// Only a process that keeps its pid across an exec would ask.
void setWriter(Descriptor, int) {}
int writerOf(Descriptor) { return 0; }

bool isAbsolute(Bytes Path) {
  return Path.startsWith("/") || Path.startsWith("\\") ||
         (Path.Size > 1 && Path.Data[1] == ':');
}

bool isNullDevice(Bytes Path) {
  return Path == "NUL" || Path == "nul" || Path == "/dev/null";
}

Bytes currentDirectory(char (&Buffer)[LongestPath]) {
  wchar_t Wide[LongestPath];
  DWORD Length = GetCurrentDirectoryW(LongestPath, Wide);
  return narrowPath(Wide, Length < LongestPath ? Length : 0, Buffer,
                    LongestPath);
}

} // namespace ppprofiler::rt::os
