#include "Csv.h"

#include "core/Locks.h"
#include "core/OutputFile.h"
#include "core/Warning.h"
#include "os/Process.h"

namespace ppprofiler::rt {

bool CsvRecorder::beginRecording(Process &P) {
  // That is the parent's, and holds the lock which says that it is alive.
  if (File.Identity.isOpenAs(File.Descriptor))
    os::closeFile(File.Descriptor);
  os::Descriptor Created = createOutputFile(P, "ppprofile.csv");
  if (Created < 0)
    return false;
  // The file has no other place to say whose it is.
  os::setWriter(Created, P.recording().Pid);
  Created = os::moveAside(Created);
  File = {Created, os::FileIdentity::of(Created)};
  return openProfileInMemory(P, max(P.Chosen.MaxSize / 2, LeastCapacity));
}

void CsvRecorder::prepareForSandbox(Process &P) {
  warn(P.OutputPath, " will be incomplete: the program filters system calls");
}

void *CsvRecorder::enterFlat(Thread &Self, const Probe &) {
  if (Uninterrupted Guard; Guard)
    warn(Self.process().OutputPath,
         " will be incomplete: code of the light level has no events");
  return nullptr;
}

Thread *CsvRecorder::makeThread(Process &P) {
  auto *Made = allocateThread<CsvThread>(P);
  if (Made)
    Made->File = &File;
  return Made;
}

static Result append(const Process &P, CsvFile &File, Bytes Line) {
  // The program may have closed the descriptor, and reused its number.
  if (!File.Identity.isOpenAs(File.Descriptor)) {
    os::Descriptor Reopened = reopenOutputFile(P, File.Identity);
    if (Reopened < 0)
      return Reopened;
    File.Descriptor = os::moveAside(Reopened);
  }
  if (Result Error = os::writeAll(File.Descriptor, Line); Error < 0) {
    os::resizeFile(File.Descriptor, File.Written);
    return Error;
  }
  File.Written += Line.Size;
  return 0;
}

static void writeEvent(CsvThread &Self, OpenCall &Call, bool Enters) {
  Process &P = Self.process();
  Uninterrupted Guard;
  Call.Progress = Enters;
  if (!Guard || !Call.Subject || os::isSandboxed() || P.Clock.isStopped())
    return;
  // The clock is read under the lock, so that times never go down the file.
  ProcessLock Lock(P);
  if (Self.File->HasFailed)
    return;
  constexpr size_t LongestName = 65000;
  static Text<LongestName + 64> Line;
  Bytes Name = Call.Subject->Symbol;
  Line.clear() << (Enters ? "enter|" : "exit|")
               << Bytes(Name.Data, min(Name.Size, LongestName)) << "|";
  Line.number(os::processCpuNs()) << "|0x";
  Line.number(Call.Mark, 16) << "\n";
  if (Result Error = append(P, *Self.File, Line.bytes()); Error < 0) {
    Self.File->HasFailed = true;
    warn(P.OutputPath, " will be incomplete: ", describeError(Error));
  }
}

void CsvSink::enter(CsvThread &Self, uint32_t Depth, uint64_t,
                    uintptr_t FrameAddress) {
  Self.Stack.Calls[Depth].Mark = FrameAddress;
  writeEvent(Self, Self.Stack.Calls[Depth], /*Enters=*/true);
}

void CsvSink::exit(CsvThread &Self, uint32_t Depth, uint64_t) {
  writeEvent(Self, Self.Stack.Calls[Depth], /*Enters=*/false);
}

} // namespace ppprofiler::rt
