#include "Csv.h"

#include "process/Locks.h"
#include "process/OutputFile.h"

#include <fcntl.h>

namespace ppprofiler::rt {

/// Out of the way of the descriptors that the program expects to get.
static constexpr int LeastDescriptor = 500;

static long Descriptor = -1;
static FileIdentity Identity;
static uint64_t Written;
static bool HasFailed;

static long moveAside(long File) {
  long Moved = sys(SYS_fcntl, File, F_DUPFD_CLOEXEC, LeastDescriptor);
  if (Moved < 0)
    return File;
  sys(SYS_close, File);
  return Moved;
}

bool openCsv() {
  if (Identity.isOpenAs(Descriptor))
    sys(SYS_close, Descriptor);
  long File = createOutputFile(TheProcess.Chosen.FilePattern);
  if (File < 0)
    return false;
  Descriptor = moveAside(File);
  Identity = FileIdentity::of(Descriptor);
  Written = 0;
  HasFailed = false;
  return true;
}

/// The program may have closed the descriptor, and reused its number.
static long ensureDescriptor() {
  if (Identity.isOpenAs(Descriptor))
    return 0;
  long File = reopenOutputFile(Identity);
  if (File < 0)
    return File;
  Descriptor = moveAside(File);
  return 0;
}

static long append(Bytes Line) {
  if (long Result = ensureDescriptor(); Result < 0)
    return Result;
  if (long Result = writeAll(Descriptor, Line); Result < 0) {
    sys(SYS_ftruncate, Descriptor, Written);
    return Result;
  }
  Written += Line.Size;
  return 0;
}

static void writeEvent(OpenCall &Call, bool Enters) {
  Uninterrupted Guard;
  Call.Progress = Enters;
  if (!Guard || !Call.Subject || TheProcess.Sandboxed || TheProcess.StoppedAtNs)
    return;
  // The clock is read under the lock, so that times never go down the file.
  ProcessLock Lock;
  if (HasFailed)
    return;
  constexpr size_t LongestName = 65000;
  static Text<LongestName + 64> Line;
  Bytes Name = Call.Subject->Symbol;
  Line.clear() << (Enters ? "enter|" : "exit|")
               << Bytes(Name.Data, lesser(Name.Size, LongestName)) << "|";
  Line.number(readClock(CLOCK_PROCESS_CPUTIME_ID)) << "|0x";
  Line.number(Call.Mark, 16) << "\n";
  if (long Result = append(Line.bytes()); Result < 0) {
    HasFailed = true;
    warn(outputPath(), " will be incomplete: ", describeError(Result));
  }
}

void CsvSink::enter(Thread &Self, uint32_t Depth, uint64_t,
                    uintptr_t FrameAddress) {
  Self.Stack.Calls[Depth].Mark = FrameAddress;
  writeEvent(Self.Stack.Calls[Depth], /*Enters=*/true);
}

void CsvSink::exit(Thread &Self, uint32_t Depth, uint64_t) {
  writeEvent(Self.Stack.Calls[Depth], /*Enters=*/false);
}

} // namespace ppprofiler::rt
