// Makes profile files in memory.

#ifndef PPPROFILER_TOOLS_FORMAT_RECORDWRITER_H
#define PPPROFILER_TOOLS_FORMAT_RECORDWRITER_H

#include "layout/CountRecords.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MathExtras.h"
#include <cstring>
#include <string>

namespace ppprofiler {

/// The header of a file with so many bytes of records.
inline format::FileHeader fileHeader(uint64_t RecordBytes) {
  format::FileHeader Header{};
  std::memcpy(Header.Magic, format::Magic, sizeof Header.Magic);
  Header.Version = format::Version;
  Header.HeaderSize = sizeof Header;
  Header.Size = sizeof Header + RecordBytes;
  return Header;
}

template <typename Value> llvm::StringRef bytesOf(const Value &Object) {
  return {reinterpret_cast<const char *>(&Object), sizeof Object};
}

inline uint64_t traceEvent(format::EventKind Kind, format::Id Function,
                           uint64_t Ticks) {
  assert(!(Function >> format::EventFunctionBits) &&
         !(Ticks >> format::EventTickBits) &&
         "a field overflows into the next");
  uint64_t Top =
      static_cast<uint64_t>(Kind) << format::EventFunctionBits | Function;
  return Top << format::EventTickBits | Ticks;
}

class RecordWriter {
public:
  /// Fills in the record's header, and returns where in the file it starts.
  template <typename Record>
  size_t add(format::Tag Kind, Record Fixed, llvm::StringRef Tail = {}) {
    size_t Start = Bytes.size();
    uint64_t Size =
        llvm::alignTo(sizeof Fixed + Tail.size(), format::RecordAlignment);
    format::RecordHeader Header{static_cast<uint32_t>(Size), Kind};
    Bytes += bytesOf(Header);
    Bytes += bytesOf(Fixed).drop_front(sizeof Header);
    Bytes += Tail;
    Bytes.resize(Start + Size);
    return Start;
  }

  void addProcess(format::ProcessRecord Record, llvm::StringRef Host,
                  llvm::StringRef Command) {
    std::string Tail;
    Record.Host = append(Tail, Record, Host);
    Record.Command = append(Tail, Record, Command);
    add(format::Tag::Process, Record, Tail);
  }

  void addFunction(format::FunctionRecord Record, llvm::StringRef Symbol,
                   llvm::StringRef File) {
    std::string Tail;
    Record.Symbol = append(Tail, Record, Symbol);
    Record.File = append(Tail, Record, File);
    add(format::Tag::Function, Record, Tail);
  }

  void addBlock(format::TraceBlockRecord Record,
                llvm::ArrayRef<uint64_t> Events) {
    Record.EventsOffset = sizeof Record;
    add(format::Tag::TraceBlock, Record,
        {reinterpret_cast<const char *>(Events.data()),
         Events.size() * sizeof(uint64_t)});
  }

  /// Adds Text to what will follow Fixed in its record.
  template <typename Record>
  static format::Span append(std::string &Tail, const Record &Fixed,
                             llvm::StringRef Text) {
    format::Span Place{static_cast<uint32_t>(sizeof Fixed + Tail.size()),
                       static_cast<uint32_t>(Text.size())};
    Tail += Text;
    return Place;
  }

  /// Copies a whole record. The result is valid until the next one is added.
  template <typename Record> Record &copy(const Record &Whole) {
    const auto &Header = reinterpret_cast<const format::RecordHeader &>(Whole);
    size_t Start = Bytes.size();
    Bytes.append(reinterpret_cast<const char *>(&Whole), Header.Size);
    return *reinterpret_cast<Record *>(Bytes.data() + Start);
  }

  /// Takes back the records that were added since size() was that.
  void truncate(size_t Size) { Bytes.resize(Size); }

  size_t size() const { return Bytes.size(); }

  std::string finish() {
    format::FileHeader Header = fileHeader(Bytes.size() - sizeof Header);
    assert(Bytes.size() % format::RecordAlignment == 0 &&
           "every record is padded");
    std::memcpy(Bytes.data(), &Header, sizeof Header);
    return std::move(Bytes);
  }

private:
  std::string Bytes = std::string(sizeof(format::FileHeader), '\0');
};

} // namespace ppprofiler

#endif
