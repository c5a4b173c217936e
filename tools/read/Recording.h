// One file, checked and sorted into its records.

#ifndef PPPROFILER_TOOLS_READ_RECORDING_H
#define PPPROFILER_TOOLS_READ_RECORDING_H

#include "layout/FileFormat.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include <optional>
#include <vector>

namespace ppprofiler {

/// Each record is at least as long as its type, and holds its spans.
struct ProcessRecords {
  const format::ProcessRecord *Process = nullptr;
  std::vector<const format::ModuleRecord *> Modules;
  std::vector<const format::FunctionRecord *> Functions;
  std::vector<const format::ThreadRecord *> Threads;
  std::vector<const format::NodeRecord *> Nodes;
  std::vector<const format::EdgeRecord *> Edges;
  std::vector<const format::SharedEdgeRecord *> SharedEdges;
  std::vector<const format::ShareRecord *> Shares;
  std::vector<const format::DurationsRecord *> Durations;
  std::vector<const format::TraceBlockRecord *> Blocks;
};

template <typename Record>
llvm::StringRef spanText(const Record &Holder, format::Span Span) {
  if (!Span.Size)
    return {};
  return {reinterpret_cast<const char *>(&Holder) + Span.Offset, Span.Size};
}

/// Finds things by the ids in a file, which may have any value.
template <typename Value> class IdMap {
public:
  void reserve(size_t Size) { Values.reserve(static_cast<unsigned>(Size)); }
  void set(format::Id Id, Value New) {
    if (isUsable(Id))
      Values.try_emplace(Id, New);
  }
  const Value *find(format::Id Id) const {
    if (!isUsable(Id))
      return nullptr;
    auto Found = Values.find(Id);
    return Found == Values.end() ? nullptr : &Found->second;
  }

private:
  /// DenseMap keeps the two highest keys to itself.
  static bool isUsable(format::Id Id) { return Id && Id < ~format::Id{1}; }

  llvm::DenseMap<format::Id, Value> Values;
};

class Recording {
public:
  /// Reads a profile, a trace or a CSV file of events. The file of a running
  /// process is copied, and looks like a snapshot.
  static llvm::Expected<Recording> open(llvm::StringRef Path);
  static llvm::Expected<std::vector<Recording>>
  openAll(llvm::ArrayRef<std::string> Paths);
  /// The buffer's identifier stands for the path.
  static llvm::Expected<Recording>
  fromBuffer(std::unique_ptr<llvm::MemoryBuffer> Buffer);

  /// The first process of a profile or a trace, without reading the rest. Its
  /// spans cannot be followed.
  struct Peek {
    format::ProcessRecord Process;
    bool IsLive;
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
