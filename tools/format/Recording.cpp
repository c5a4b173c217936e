#include "format/Recording.h"

#include "format/CsvEvents.h"
#include "format/FileAccess.h"
#include "support/Platform.h"
#include "support/Text.h"

#include "llvm/Support/FileSystem.h"
#include <cstring>

using namespace llvm;

namespace ppprofiler {

namespace {

struct FileCloser {
  int File;
  // Nothing was written, so a failure to close loses nothing.
  ~FileCloser() { [[maybe_unused]] auto Code = sys::fs::closeFile(File); }
};

} // namespace

std::optional<Recording::Peek> Recording::peek(StringRef Path) {
  // To open a pipe would wait for its other end.
  if (!sys::fs::is_regular_file(Path))
    return std::nullopt;
  std::optional<int> File =
      expectedToOptional(sys::fs::openNativeFileForRead(Path));
  if (!File)
    return std::nullopt;
  FileCloser Closer{*File};
  format::FileHeader Header{};
  if (!readHeader(*File, Header) || Header.Version > format::Version)
    return std::nullopt;
  constexpr uint64_t MostPadding = 4096;
  uint64_t Offset = Header.HeaderSize;
  format::RecordHeader First{};
  while (readAt(*File, Offset, First) && !First.Size &&
         Offset < Header.HeaderSize + MostPadding)
    Offset += format::RecordAlignment;
  // Far more than any system's limit on a command line.
  constexpr uint32_t LargestProcessRecord = 1U << 26U;
  if (First.Kind != format::Tag::Process || First.Size > LargestProcessRecord)
    return std::nullopt;

  std::vector<char> Bytes(
      std::max<size_t>(First.Size, sizeof(format::ProcessRecord)));
  std::optional<size_t> Read =
      expectedToOptional(sys::fs::readNativeFileSlice(*File, Bytes, Offset));
  std::memcpy(Bytes.data(), &First, sizeof First);
  ProcessRecords Records;
  if (Read.value_or(0) < First.Size ||
      !collectRecord(*reinterpret_cast<format::RecordHeader *>(Bytes.data()),
                     Records))
    return std::nullopt;
  const format::ProcessRecord &Record = *Records.Process;
  Peek Result;
  std::memcpy(&Result.Process, &Record,
              std::min<size_t>(fieldBytes(Record), sizeof Record));
  Result.Host = spanText(Record, Record.Host);
  Result.Command = spanText(Record, Record.Command);
  Result.Rank = rankOf(Record);
  Result.FileNameHash = fieldOf(Record, &format::ProcessRecord::FileNameHash);
  Result.HasWriter = platform::hasLiveWriter(*File, Path, Record.Pid);
  Result.IsLive = Result.HasWriter && Record.End == format::Ending::Unknown;
  return Result;
}

Expected<Recording> Recording::open(StringRef Path) {
  Expected<int> File = sys::fs::openNativeFileForRead(Path);
  if (!File)
    return unreadable(Path, File.takeError());
  FileCloser Closer{*File};

  format::FileHeader Header{};
  format::ProcessRecord First{};
  bool IsProfile = readHeader(*File, Header);
  readAt(*File, Header.HeaderSize, First);
  if (IsProfile && platform::hasLiveWriter(*File, Path, First.Pid)) {
    // A copy can catch a record between two stores; the next will not.
    constexpr unsigned Retries = 4;
    for (unsigned Try = 0; Try < Retries; ++Try)
      if (std::optional Copy = expectedToOptional(copyLive(Path, *File)))
        return std::move(*Copy);
    return copyLive(Path, *File);
  }
  auto Buffer =
      MemoryBuffer::getOpenFile(*File, Path, /*FileSize=*/~uint64_t{0},
                                /*RequiresNullTerminator=*/false);
  if (!Buffer)
    return unreadable(Path, errorCodeToError(Buffer.getError()));
  return fromBuffer(std::move(*Buffer), Path);
}

Expected<std::vector<Recording>>
Recording::openAll(ArrayRef<std::string> Paths) {
  std::vector<Recording> Files;
  for (const std::string &Path : Paths) {
    Expected<Recording> File = open(Path);
    if (!File)
      return File.takeError();
    Files.push_back(std::move(*File));
  }
  return Files;
}

Expected<Recording> Recording::fromBuffer(std::unique_ptr<MemoryBuffer> Buffer,
                                          StringRef Path) {
  Recording Result;
  Result.Path = Path;
  StringRef Bytes = Buffer->getBuffer();
  if (Bytes.empty())
    return failure(Result.Path + ": the file is empty");
  if (!MagicText.starts_with(Bytes.take_front(MagicText.size()))) {
    Expected<std::string> Converted =
        convertCsvEvents(Bytes, Result.Path, Result.Warnings);
    if (!Converted)
      return Converted.takeError();
    Buffer = MemoryBuffer::getMemBufferCopy(*Converted);
  }
  Result.Buffer = std::move(Buffer);
  if (Error Failure = Result.index())
    return Failure;
  return Result;
}

Error Recording::damaged(const void *Record, const Twine &Cause) const {
  auto Offset = static_cast<const char *>(Record) - Buffer->getBufferStart();
  assert(Offset >= 0 && size_t(Offset) < Buffer->getBufferSize() &&
         "the record is of another file");
  return failure(Path + ": damaged: the record at byte " + Twine(Offset) + " " +
                 Cause);
}

Error Recording::index() {
  assert(Processes.empty() && "a file is indexed once");
  StringRef Bytes = Buffer->getBuffer();
  if (Bytes.size() < sizeof(format::FileHeader))
    return failure(Path + ": truncated: it ends inside its header");
  const auto &File =
      *reinterpret_cast<const format::FileHeader *>(Bytes.data());
  if (File.Version > format::Version)
    return failure(Path + ": written in format version " + Twine(File.Version) +
                   ", and this ppprofiler reads up to version " +
                   Twine(format::Version) + "; use a newer ppprofiler");
  if (!File.Version || File.HeaderSize < sizeof File ||
      File.HeaderSize > File.Size ||
      File.HeaderSize % format::RecordAlignment ||
      File.Size % format::RecordAlignment)
    return failure(Path + ": damaged: its header makes no sense");
  if (File.Size > Bytes.size())
    return failure(Path + ": truncated: it has " + formatCount(Bytes.size()) +
                   " of its " + countOf(File.Size, "byte"));

  Records = Bytes.slice(File.HeaderSize, File.Size);
  for (StringRef Rest = Records; !Rest.empty();) {
    const auto &Header =
        *reinterpret_cast<const format::RecordHeader *>(Rest.data());
    size_t Size = Header.Size;
    if (Header.Kind == format::Tag::Pending && !Size)
      Size = format::RecordAlignment;
    if (!Size || Size % format::RecordAlignment || Size > Rest.size())
      return damaged(&Header, "has an impossible size, " + Twine(Size));
    if (Error Failure = indexRecord(Header))
      return Failure;
    if (Header.Kind == format::Tag::TraceBlock)
      noteRead(Size);
    Rest = Rest.drop_front(Size);
  }
  if (Processes.empty())
    return failure(Path + ": holds no process; its run ended as it began");
  return Error::success();
}

Error Recording::indexRecord(const format::RecordHeader &Header) {
  if (Header.Kind == format::Tag::Pending)
    return Error::success();
  if (Header.Kind == format::Tag::Process)
    Processes.emplace_back();
  if (Processes.empty())
    return damaged(&Header, "belongs to no process");
  if (!collectRecord(Header, Processes.back()))
    return damaged(&Header, "is too short for its contents");
  return Error::success();
}

void Recording::noteRead(size_t Size) const {
  constexpr size_t MostResident = size_t{8} << 20U;
  ResidentBytes += Size;
  if (ResidentBytes < MostResident ||
      Buffer->getBufferKind() != MemoryBuffer::MemoryBuffer_MMap)
    return;
  ResidentBytes = 0;
  platform::dropMappedPages(Buffer->getBuffer());
}

} // namespace ppprofiler
