// Copies the file of a running process, so that it holds still while it is
// read.

#include "format/Recording.h"

#include "format/FileAccess.h"
#include "format/History.h"
#include "support/Platform.h"
#include "support/Text.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"
#include <atomic>
#include <cstring>

using namespace llvm;

namespace ppprofiler {

static void settleUsage(format::ThreadRecord &Record,
                        const platform::ThreadState &State, uint64_t NowNs) {
  Record.CpuNs = std::max(Record.CpuNs, State.CpuNs + Record.CpuOffsetNs);
  Record.IdleNs = std::max<int64_t>(Record.IdleNs,
                                    NowNs - Record.CpuNs + Record.IdleOffsetNs);
  Record.RunnableNs =
      std::min(State.RunnableNs + Record.RunnableOffsetNs, Record.IdleNs);
  Record.Flags |= format::ThreadSettled;
}

/// Writes into a copy what the runtime would if the process ended now.
static void markAsSnapshot(const ProcessRecords &Records, uint64_t NowNs) {
  auto &Process = const_cast<format::ProcessRecord &>(*Records.Process);
  Process.End = format::Ending::Snapshot;
  Process.EndNs =
      Process.StoppedAtNs ? Process.StoppedAtNs : NowNs - Process.PausedNs;
  if (fieldOf(Process, &format::ProcessRecord::PeakResidentBytes))
    Process.PeakResidentBytes = platform::peakResidentBytes(
        Process.Pid, spanText(Process, Process.Command));
  for (const format::ThreadRecord *Record : Records.Threads) {
    if (Record->Flags & format::ThreadEnded)
      continue;
    std::optional<platform::ThreadState> State = platform::threadState(
        Process.Pid, spanText(Process, Process.Command), Record->Tid);
    if (!State)
      continue;
    auto &Running = const_cast<format::ThreadRecord &>(*Record);
    if (!hasUsage(Running))
      Running.CpuNs = std::max(Running.CpuNs, State->CpuNs);
    else if (!Process.StoppedAtNs)
      settleUsage(Running, *State, Process.EndNs);
    State->Name.resize(sizeof Running.Name);
    State->Name.copy(Running.Name, sizeof Running.Name);
  }
}

/// Reads until Bytes is full.
static Error readFully(int File, MutableArrayRef<char> Bytes, uint64_t Offset) {
  while (!Bytes.empty()) {
    Expected<size_t> Read = sys::fs::readNativeFileSlice(File, Bytes, Offset);
    if (!Read)
      return Read.takeError();
    if (!*Read)
      return failure("shrank while it was read");
    Bytes = Bytes.drop_front(*Read);
    Offset += *Read;
  }
  return Error::success();
}

static Expected<std::unique_ptr<MemoryBuffer>> copyToMemory(int File,
                                                            uint64_t Size) {
  auto Copy = WritableMemoryBuffer::getNewUninitMemBuffer(Size);
  if (!Copy)
    return failure("no memory for a copy of " + countOf(Size, "byte"));
  if (Error Failure = readFully(File, Copy->getBuffer(), 0))
    return Failure;
  return Copy;
}

static Expected<std::unique_ptr<MemoryBuffer>>
copyAndMap(int File, uint64_t Size, const sys::fs::TempFile &Copy,
           function_ref<Error(std::error_code)> Failed) {
  raw_fd_ostream Out(Copy.FD, /*shouldClose=*/false, /*unbuffered=*/true);
  std::vector<char> Chunk(size_t{1} << 18U);
  for (uint64_t Done = 0; Done < Size; Done += Chunk.size()) {
    Chunk.resize(std::min<uint64_t>(Chunk.size(), Size - Done));
    if (Error Failure = readFully(File, Chunk, Done))
      return Failure;
    Out.write(Chunk.data(), Chunk.size());
    if (std::error_code Code = Out.error()) {
      Out.clear_error();
      return Failed(Code);
    }
  }
  auto Mapped = WriteThroughMemoryBuffer::getFile(Copy.TmpName);
  if (!Mapped)
    return Failed(Mapped.getError());
  return std::move(*Mapped);
}

/// Maps a copy in a temporary file, whose pages noteRead can give back.
static Expected<std::unique_ptr<MemoryBuffer>> copyToDisk(int File,
                                                          uint64_t Size) {
  SmallString<128> Directory;
  sys::path::system_temp_directory(/*erasedOnReboot=*/true, Directory);
  auto Failed = [&](std::error_code Code) {
    return failure("cannot copy it to " + Directory + ": " + Code.message() +
                   "; set TMPDIR");
  };
  Expected<sys::fs::TempFile> Copy =
      sys::fs::TempFile::create(Directory + "/ppprofiler-%%%%%%%%",
                                sys::fs::owner_read | sys::fs::owner_write);
  if (!Copy)
    return Failed(errorToErrorCode(Copy.takeError()));
  auto Mapped = copyAndMap(File, Size, *Copy, Failed);
  // The mapping outlives the name.
  consumeError(Copy->discard());
  return Mapped;
}

Expected<Recording> Recording::copyLive(StringRef Path, int File) {
  format::FileHeader Header{};
  sys::fs::file_status Status;
  std::optional<Peek> Head = peek(Path);
  if (!readHeader(File, Header) || sys::fs::status(File, Status) ||
      std::min(Header.Size, Status.getSize()) < sizeof Header)
    return failure(Path + ": changed while it was read");
  uint64_t Size = std::min(Header.Size, Status.getSize());
  // A trace is read in passes, and may be far larger than memory.
  constexpr uint64_t LargestTraceInMemory = uint64_t{4} << 20U;
  bool IsLong = Size > LargestTraceInMemory && Head &&
                Head->Process.RecordingMode == format::Mode::Trace;
  // The size is read before the records, and those before a block's sequence is
  // read again, on a processor that reorders loads too.
  std::atomic_thread_fence(std::memory_order_acquire);
  std::unique_ptr<MemoryBuffer> Copy;
  if (Error Failure =
          (IsLong ? copyToDisk : copyToMemory)(File, Size).moveInto(Copy))
    return unreadable(Path, std::move(Failure));
  std::atomic_thread_fence(std::memory_order_acquire);
  char *Start = const_cast<char *>(Copy->getBufferStart());
  uint64_t NowNs = platform::monotonicNs();
  std::memcpy(Start, &Header, sizeof Header);

  Expected<Recording> Result = fromBuffer(std::move(Copy), Path);
  if (!Result)
    return Result;
  for (const ProcessRecords &Records : Result->Processes) {
    for (const format::TraceBlockRecord *Block : Records.Blocks) {
      format::TraceBlockRecord Now{};
      auto Offset = reinterpret_cast<const char *>(Block) - Start;
      if (!readAt(File, Offset, Now) || Now.Sequence != Block->Sequence ||
          Now.Thread != Block->Thread)
        const_cast<format::TraceBlockRecord *>(Block)->Sequence = 0;
      Result->noteRead(Block->Header.Size);
    }
    // Likewise for the records of the history that were reused meanwhile.
    if (hasHistory(*Records.Process)) {
      auto &SinceNs = const_cast<uint64_t &>(Records.Process->HistorySinceNs);
      readAt(File, reinterpret_cast<char *>(&SinceNs) - Start, SinceNs);
    }
    if (Records.Process->End == format::Ending::Unknown) {
      Result->IsLive = true;
      markAsSnapshot(Records, NowNs);
    }
  }
  return Result;
}

} // namespace ppprofiler
