// One file, checked and sorted into its records. They point into its buffer,
// which stays where it is when the Recording moves.

#ifndef PPPROFILER_TOOLS_FORMAT_RECORDING_H
#define PPPROFILER_TOOLS_FORMAT_RECORDING_H

#include "format/Records.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include <optional>
#include <vector>

namespace ppprofiler {

class Recording {
public:
  /// Reads a profile, a trace or a CSV file of events. The file of a running
  /// process is copied, and looks like a snapshot.
  static llvm::Expected<Recording> open(llvm::StringRef Path);
  static llvm::Expected<std::vector<Recording>>
  openAll(llvm::ArrayRef<std::string> Paths);
  /// Path is only for messages.
  static llvm::Expected<Recording>
  fromBuffer(std::unique_ptr<llvm::MemoryBuffer> Buffer, llvm::StringRef Path);

  /// The first process of a profile or a trace, without reading the rest.
  struct Peek {
    /// Fields that the file lacks are 0, and spans cannot be followed.
    format::ProcessRecord Process{};
    std::string Host;
    std::optional<uint32_t> Rank;
    /// None before release 2.0.
    std::optional<uint64_t> FileNameHash;
    /// The arguments, each followed by a zero byte.
    std::string Command;
    /// A process has the file open to write, even if it has noted its end.
    bool HasWriter = false;
    bool IsLive = false;
  };
  static std::optional<Peek> peek(llvm::StringRef Path);

  const std::string &path() const { return Path; }
  bool isLive() const { return IsLive; }
  llvm::ArrayRef<ProcessRecords> processes() const { return Processes; }
  /// All that follows the file's header.
  llvm::StringRef records() const { return Records; }
  /// What was odd about a CSV file.
  llvm::ArrayRef<std::string> warnings() const { return Warnings; }

  /// Keeps the memory of one pass over a large file bounded: says that
  /// another Size bytes have been read.
  void noteRead(size_t Size) const;

private:
  static llvm::Expected<Recording> copyLive(llvm::StringRef Path, int File);
  llvm::Error index();
  llvm::Error indexRecord(const format::RecordHeader &Header);
  llvm::Error damaged(const void *Record, const llvm::Twine &Cause) const;

  std::string Path;
  std::unique_ptr<llvm::MemoryBuffer> Buffer;
  llvm::StringRef Records;
  std::vector<ProcessRecords> Processes;
  std::vector<std::string> Warnings;
  bool IsLive = false;
  mutable size_t ResidentBytes = 0;
};

} // namespace ppprofiler

#endif
