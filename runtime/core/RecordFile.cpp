#include "RecordFile.h"

#include "LostFile.h"
#include "OutputFile.h"
#include "Process.h"
#include "Warning.h"
#include "os/Clock.h"
#include "os/Memory.h"
#include "os/Process.h"

namespace ppprofiler::rt {

static constexpr uint64_t GreatestLead = Megabyte / 2;
static constexpr uint64_t LargeCapacity = 8192 * Megabyte;

void RecordFile::setSize(uint64_t Size) {
  if (Owner->Mapped.Start == Start)
    Owner->Mapped.Used = Size;
  __atomic_store_n(&Used, Size, __ATOMIC_RELEASE);
  __atomic_store_n(&header().Size, Size, __ATOMIC_RELEASE);
}

void RecordFile::writeHeader() {
  header().Version = format::Version;
  header().HeaderSize = sizeof(format::FileHeader);
  setSize(sizeof(format::FileHeader));
  copyBytes(header().Magic, format::Magic, sizeof(format::Magic));
}

void Mapping::replaceWithZeros() {
  if (IsShared)
    // Since the fork, probes may have followed the parent to newer blocks.
    Inherited = alignUp(
        min(max(Used, reinterpret_cast<format::FileHeader *>(Start)->Size),
            Size),
        os::pageSize());
  IsShared = false;
  os::replacePages(Start, Size);
}

bool RecordFile::takeOver(const char *From, const char *To) {
  if (From < Start || To > Start + Inherited)
    return false;
  uint64_t Page = os::pageSize();
  for (uint64_t At = alignDown(From - Start, Page); Start + At < To;
       At += Page) {
    if (IsTakenOver[At / Page])
      continue;
    if (os::populate(Aside + At, Page) < Page)
      return false;
    copyBytes(Aside + At, Start + At, Page);
    if (!os::movePages(Aside + At, Page, Start + At))
      return false;
    IsTakenOver[At / Page] = true;
  }
  return true;
}

/// Fresh is the new file's own mapping.
bool RecordFile::inherit(char *Fresh) {
  const Mapping &Parents = Owner->Mapped;
  uint64_t Size = Parents.Inherited;
  if (!Size || Size > Capacity / 2 || Size > UINT32_MAX ||
      Capacity > Parents.Size)
    return false;
  IsTakenOver = Owner->Memory.make<bool>(Size / os::pageSize());
  if (!IsTakenOver ||
      !os::movePages(Fresh + Size, Capacity - Size, Parents.Start + Size))
    return false;
  os::dropOnFork(Fresh, Size);
  Start = Parents.Start;
  Aside = Fresh;
  Inherited = Populated = Size;
  return true;
}

bool RecordFile::open(Process &P, os::Descriptor File, uint64_t WantedCapacity,
                      Holds Contents) {
  Owner = &P;
  bool Inherits = Contents == Holds::Blocks && P.Mapped.Inherited;
  if (Inherits)
    WantedCapacity = min(WantedCapacity, P.Mapped.Size);
  Capacity =
      alignDown(min(WantedCapacity, os::fileSizeLimit()), os::pageSize());
  IsLimited = Capacity + os::pageSize() <= WantedCapacity;
  Length = Capacity;
  Identity = os::FileIdentity::of(File);
  Result Outcome = Capacity ? os::resizeFile(File, Capacity) : -EFBIG;
  if (Outcome == 0)
    Outcome = os::mapFile(File, Capacity);
  // An emulator, or a kernel with 39-bit addresses, may lack room for a whole
  // run.
  while (Outcome == -ENOMEM && Capacity > LargeCapacity) {
    Capacity = alignDown(Capacity / 4, os::pageSize());
    Outcome = os::mapFile(File, Capacity);
  }
  Result Front = Outcome < 0 ? Outcome : os::mapFile(File, os::pageSize());
  os::closeFile(File);
  if (Outcome >= 0 && Inherits && inherit(pointerAt<char>(Outcome))) {
    // The header, the process's record and the header of the next.
    uint64_t Headers = min(P.Command.Size + 512, Inherited);
    Outcome = takeOver(Start, Start + Headers) ? 0 : -ENOSPC;
  } else if (Outcome >= 0) {
    Start = pointerAt<char>(Outcome);
    P.Mapped = {Start, Capacity,       0, 0, Contents == Holds::Blocks,
                false, P.Mapped.Record};
    Outcome = populate(os::pageSize());
  }
  if (Outcome < 0) {
    abandonOutputFile(P, Outcome);
    return false;
  }
  watchForLostFile(P);
  writeHeader();
  P.Mapped.IsShared = true;
  // That page holds the parent's lock, which says that the parent is alive.
  if (P.Mapped.Record)
    os::unmapPages(pointerAt<void>(addressOf(P.Mapped.Record) -
                                   sizeof(format::FileHeader)),
                   os::pageSize());
  P.Mapped.Record = Front < 0 ? nullptr
                              : pointerAt<format::ProcessRecord>(
                                    Front + sizeof(format::FileHeader));
  return true;
}

void RecordFile::endPreamble() {
  struct SealRecord {
    format::RecordHeader Header;
    uint64_t Value;
  };
  if (RecordBuilder<SealRecord> Record(*this); Record && isOnDisk()) {
    // Far from what files are full of, and from the seal of any other run.
    Record->Value = LeastSeal =
        (os::unixNs() ^ addressOf(Start)) * 0x9e3779b97f4a7c15;
    __atomic_store_n(&Seal, &Record->Value, __ATOMIC_RELEASE);
  }
  if (size() >= Inherited)
    return;
  reinterpret_cast<format::RecordHeader *>(Start + size())->Size =
      Inherited - size();
  setSize(Inherited);
}

bool RecordFile::openInMemory(Process &P, uint64_t WantedCapacity) {
  Owner = &P;
  Capacity = Length = Populated = alignUp(WantedCapacity, os::pageSize());
  Start = static_cast<char *>(os::mapPages(Capacity));
  if (Start)
    writeHeader();
  return Start != nullptr;
}

Result RecordFile::resize(uint64_t NewLength) {
  if (NewLength > Length && NewLength > os::fileSizeLimit())
    return -EFBIG;
  os::Descriptor File = reopenOutputFile(*Owner, Identity);
  if (File < 0)
    return File;
  Result Error = os::resizeFile(File, NewLength);
  os::closeFile(File);
  if (Error == 0)
    Length = NewLength;
  return Error;
}

Result RecordFile::populate(uint64_t End) {
  if (End > Length) {
    if (Result Error = resize(End); Error < 0)
      return Error;
    os::setAccessible(Start + Populated, End - Populated, true);
  }
  Populated += os::populate(Start + Populated, End - Populated);
  return Populated < End ? -ENOSPC : 0;
}

bool RecordFile::reserve(uint64_t Size) {
  uint64_t End = size() + Size;
  // The lead is what remains for exact counts when the disk turns out full.
  uint64_t Lead = min((ownSize() + Size) / 4, GreatestLead);
  uint64_t Wanted = min(alignUp(End + 2 * Lead, os::pageSize()), Capacity);
  Result Error = 0;
  if (End + Lead > Populated && Wanted > Populated && !IsExhausted) {
    Error = os::isSandboxed() ? -EPERM : populate(Wanted);
    IsExhausted = Error < 0;
  }
  if (Error == 0 && IsLimited && End > Capacity - Capacity / 4)
    Error = -EFBIG;
  if (Error < 0) {
    Owner->recording().noteLoss(format::LossSpace);
    if (Owner->recording().Record)
      warn(Owner->OutputPath, " will be incomplete: ", describeError(Error));
  }
  return End <= Populated;
}

char *RecordFile::allocate(uint64_t Size, uint64_t Alignment) {
  uint64_t Offset = alignUp(size(), Alignment);
  if (!reserve(Offset + Size - size()))
    return nullptr;
  setSize(Offset + Size);
  renewSeal();
  return Start + Offset;
}

void RecordFile::shrink(uint64_t NewCapacity) {
  NewCapacity = max(alignDown(NewCapacity, os::pageSize()),
                    alignUp(size() + 2 * GreatestLead, os::pageSize()));
  if (NewCapacity >= Capacity)
    return;
  os::unmapPages(Start + NewCapacity, Capacity - NewCapacity);
  Capacity = NewCapacity;
  Populated = min(Populated, Capacity);
  if (Owner->Mapped.Start == Start)
    Owner->Mapped.Size = Capacity;
}

void RecordFile::trim() {
  if (!isSealed() || !isOnDisk() || os::isSandboxed())
    return;
  uint64_t End = alignUp(size(), os::pageSize());
  if (resize(End) < 0)
    return;
  Populated = End;
  // A leak checker reads all that it may, and would fault on each word.
  os::setAccessible(Start + End, Capacity - End, false);
}

} // namespace ppprofiler::rt
