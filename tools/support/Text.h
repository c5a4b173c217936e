// Numbers and names as people read and type them.

#ifndef PPPROFILER_TOOLS_SUPPORT_TEXT_H
#define PPPROFILER_TOOLS_SUPPORT_TEXT_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <optional>
#include <string>

namespace ppprofiler {

/// Three significant digits and a unit: "1.25 ms".
std::string formatDuration(uint64_t Ns);
/// The same, rounded to the first digit of ErrorNs where that is coarser:
/// "510 ms" for 512 ms that may be 30 ms off.
std::string formatDuration(uint64_t Ns, uint64_t ErrorNs);
/// A time since the start of a run, in whole milliseconds, as --from takes it:
/// "312.25s".
std::string momentText(uint64_t Ns);

/// In the local time zone: "2025-03-01 14:03:20".
std::string calendarText(uint64_t UnixNs);

/// Three significant digits, in powers of a thousand: "1.50 MB".
std::string formatBytes(uint64_t Bytes);
/// Every digit, in groups: "1,234,567".
std::string formatCount(uint64_t Count);
/// At most five characters: "12.3M".
std::string roundedCount(uint64_t Count);
/// "12.5%", and "0.0%" of nothing. "12%" if Part may be off by 1% of Whole.
std::string formatPercent(uint64_t Part, uint64_t Whole, uint64_t Error = 0);
/// "1 thread", "2 threads", "2 processes".
std::string countOf(uint64_t Count, llvm::StringRef Noun);

/// Reads "40ms", "1.5 s", "7d" and the like. Only 0 needs no unit.
std::optional<uint64_t> parseDuration(llvm::StringRef Text);

/// Valid UTF-8 in which control characters are spelled as \xNN, so that a name
/// can neither drive a terminal nor break a line.
std::string printable(llvm::StringRef Text);
/// Valid UTF-8, as JSON and protocol buffers demand.
std::string validUtf8(llvm::StringRef Text);
/// The columns that printable text takes in a terminal.
size_t displayWidth(llvm::StringRef Text);
/// Cuts printable text that is wider than Width, and keeps its last bytes.
std::string elide(llvm::StringRef Text, size_t Width, size_t KeptEnd = 0);
/// Text as one word of a shell command.
std::string shellWord(llvm::StringRef Text);
/// The last component of a path from any platform.
llvm::StringRef baseName(llvm::StringRef Path);

} // namespace ppprofiler

#endif
