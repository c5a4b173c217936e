#include "RecordFile.h"

#include "OutputFile.h"
#include "Process.h"

#include <errno.h>
#include <sys/mman.h>

namespace ppprofiler::rt {

static constexpr int PopulateWritable = 23; // MADV_POPULATE_WRITE
static constexpr uint64_t GreatestLead = Megabyte / 2;

/// The mapping that a forked child has from its parent.
static struct {
  char *Start;
  uint64_t Size;
} Inherited;

void RecordFile::writeHeader() {
  header().Version = format::Version;
  header().HeaderSize = sizeof(format::FileHeader);
  header().Size = sizeof(format::FileHeader);
  copyBytes(header().Magic, format::Magic, sizeof(format::Magic));
}

bool RecordFile::open(long Descriptor, uint64_t WantedCapacity) {
  // That mapping holds the parent's lock, which says that the parent is alive.
  if (Inherited.Start)
    sys(SYS_mmap, Inherited.Start, Inherited.Size, PROT_READ | PROT_WRITE,
        MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

  Capacity = lesser(WantedCapacity, fileSizeLimit()) & ~(PageSize - 1);
  IsLimited = Capacity + PageSize <= WantedCapacity;
  Length = Capacity;
  Identity = FileIdentity::of(Descriptor);
  long Result = Capacity ? sys(SYS_ftruncate, Descriptor, Capacity) : -EFBIG;
  if (Result == 0)
    Result = sys(SYS_mmap, 0, Capacity, PROT_READ | PROT_WRITE, MAP_SHARED,
                 Descriptor, 0);
  sys(SYS_close, Descriptor);
  if (Result >= 0) {
    Start = pointerAt<char>(Result);
    Inherited = {Start, Capacity};
    // Reading ahead would fill the page cache with the hole's zeros.
    sys(SYS_madvise, Start, Capacity, MADV_RANDOM);
    sys(SYS_madvise, Start, Capacity, MADV_DONTDUMP);
    Result = populate(PageSize);
  }
  if (Result < 0) {
    abandonOutputFile(Result);
    return false;
  }
  writeHeader();
  return true;
}

bool RecordFile::openInMemory(uint64_t WantedCapacity) {
  Capacity = Length = Populated = alignUp(WantedCapacity, PageSize);
  Start = static_cast<char *>(mapPages(Capacity));
  if (Start)
    writeHeader();
  return Start != nullptr;
}

long RecordFile::resize(uint64_t NewLength) {
  if (NewLength > Length && NewLength > fileSizeLimit())
    return -EFBIG;
  long File = reopenOutputFile(Identity);
  if (File < 0)
    return File;
  long Result = sys(SYS_ftruncate, File, NewLength);
  sys(SYS_close, File);
  if (Result == 0)
    Length = NewLength;
  return Result;
}

// A store of our own to a page that the disk has no room for is SIGBUS. The
// kernel's is just an error.
long RecordFile::populate(uint64_t End) {
  if (End > Length)
    if (long Result = resize(End); Result < 0)
      return Result;
  if (sys(SYS_madvise, Start + Populated, End - Populated, PopulateWritable) ==
      0)
    Populated = End;
  for (; Populated < End; Populated += PageSize) {
    if (sys(SYS_clock_gettime, CLOCK_MONOTONIC, Start + Populated) != 0)
      return -ENOSPC;
    zeroBytes(Start + Populated, sizeof(timespec));
  }
  return 0;
}

bool RecordFile::reserve(uint64_t Size) {
  uint64_t End = size() + Size;
  // The lead is what remains for exact counts when the disk turns out full.
  uint64_t Lead = lesser(End / 4, GreatestLead);
  uint64_t Wanted = lesser(alignUp(End + 2 * Lead, PageSize), Capacity);
  long Result = 0;
  if (End + Lead > Populated && Wanted > Populated && !IsExhausted) {
    Result = TheProcess.Sandboxed ? -EPERM : populate(Wanted);
    IsExhausted = Result < 0;
  }
  if (Result == 0 && IsLimited && End > Capacity - Capacity / 4)
    Result = -EFBIG;
  if (Result < 0) {
    noteLoss(format::LossSpace);
    if (recording().Record)
      warn(outputPath(), " will be incomplete: ", describeError(Result));
  }
  return End <= Populated;
}

char *RecordFile::allocate(uint64_t Size, uint64_t Alignment) {
  uint64_t Offset = alignUp(size(), Alignment);
  if (!reserve(Offset + Size - size()))
    return nullptr;
  __atomic_store_n(&header().Size, Offset + Size, __ATOMIC_RELEASE);
  return Start + Offset;
}

void RecordFile::shrink(uint64_t NewCapacity) {
  NewCapacity = greater(NewCapacity & ~(PageSize - 1),
                        alignUp(size() + 2 * GreatestLead, PageSize));
  if (NewCapacity >= Capacity)
    return;
  sys(SYS_munmap, Start + NewCapacity, Capacity - NewCapacity);
  Capacity = NewCapacity;
  Populated = lesser(Populated, Capacity);
  if (Inherited.Start == Start)
    Inherited.Size = Capacity;
}

void RecordFile::trim() {
  if (!Identity.Inode || TheProcess.Sandboxed)
    return;
  uint64_t Used = alignUp(size(), PageSize);
  if (resize(Used) == 0)
    Populated = Used;
}

} // namespace ppprofiler::rt
