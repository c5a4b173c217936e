// The mapping of the profile. Windows does not change the size of a file that
// is mapped, so the view is taken down for that, which is safe only when no
// other thread is left to count in it.

#include "Win32.h"
#include "os/File.h"

#include <winioctl.h>

namespace ppprofiler::rt::os {

/// Mappings begin at multiples of this.
static constexpr uint64_t Granularity = 64 << 10;

static struct {
  HANDLE File;
  FileIdentity Identity;
  char *Start;
  /// The first size, whose addresses stay ours.
  uint64_t Capacity;
  uint64_t Size;
} View;

static char *mapView(HANDLE File, uint64_t Size, char *At) {
  OwnedHandle Section(
      CreateFileMappingW(File, nullptr, PAGE_READWRITE, 0, 0, nullptr));
  return Section ? static_cast<char *>(
                       MapViewOfFileEx(Section, FILE_MAP_WRITE, 0, 0, Size, At))
                 : nullptr;
}

static Result setSize(HANDLE File, uint64_t Size) {
  FILE_END_OF_FILE_INFO End;
  End.EndOfFile.QuadPart = static_cast<LONGLONG>(Size);
  return SetFileInformationByHandle(File, FileEndOfFileInfo, &End, sizeof(End))
             ? 0
             : lastError();
}

static Result resizeView(uint64_t Size) {
  if (!isLastThread() || Size > View.Capacity)
    return -EBUSY;
  UnmapViewOfFile(View.Start);
  if (uint64_t Used = alignUp(View.Size, Granularity); Used < View.Capacity)
    VirtualFree(View.Start + Used, 0, MEM_RELEASE);
  // It fails while a reader has the file mapped.
  Result Error = setSize(View.File, Size);
  if (Error == 0)
    View.Size = Size;
  // Probes still hold these addresses, and zeros are valid blocks.
  if (!mapView(View.File, View.Size, View.Start))
    VirtualAlloc(View.Start, View.Size, MEM_RESERVE | MEM_COMMIT,
                 PAGE_READWRITE);
  if (uint64_t Used = alignUp(View.Size, Granularity); Used < View.Capacity)
    VirtualAlloc(View.Start + Used, View.Capacity - Used, MEM_RESERVE,
                 PAGE_NOACCESS);
  return Error;
}

Result resizeFile(Descriptor File, uint64_t Size) {
  if (View.Identity.isOpenAs(File))
    return resizeView(Size);
  // Without this the hole takes room on the disk, as it always does on FAT.
  DWORD Unused = 0;
  DeviceIoControl(handleOf(File), FSCTL_SET_SPARSE, nullptr, 0, nullptr, 0,
                  &Unused, nullptr);
  return setSize(handleOf(File), Size);
}

Result mapFile(Descriptor File, uint64_t Size) {
  // Only a forked child has a use for a second view.
  if (View.Start)
    return -EBUSY;
  HANDLE Process = GetCurrentProcess();
  char *Start = mapView(handleOf(File), Size, nullptr);
  if (!Start || !DuplicateHandle(Process, handleOf(File), Process, &View.File,
                                 0, FALSE, DUPLICATE_SAME_ACCESS))
    return lastError();
  View.Identity = FileIdentity::of(File);
  View.Start = Start;
  View.Capacity = View.Size = Size;
  return addressOf(Start);
}

// A write that finds no room fails, whereas a store would raise an exception.
uint64_t populate(char *Start, uint64_t Size) {
  static char Zeros[Granularity];
  uint64_t Done = 0;
  while (Done < Size) {
    uint64_t Offset = Start + Done - View.Start;
    OVERLAPPED Place;
    zeroBytes(&Place, sizeof(Place));
    Place.Offset = static_cast<DWORD>(Offset);
    Place.OffsetHigh = static_cast<DWORD>(Offset >> 32);
    DWORD Wanted = min(Size - Done, sizeof(Zeros));
    DWORD Written = 0;
    if (!WriteFile(View.File, Zeros, Wanted, &Written, &Place) ||
        Written < Wanted)
      break;
    Done += Written;
  }
  return Done;
}

} // namespace ppprofiler::rt::os
