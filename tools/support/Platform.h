// All that the tools ask of the operating system beyond LLVM's Support.

#ifndef PPPROFILER_TOOLS_SUPPORT_PLATFORM_H
#define PPPROFILER_TOOLS_SUPPORT_PLATFORM_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ErrorOr.h"
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ppprofiler::platform {

/// Whether the process Pid, which began the open file at Path, still has it.
bool hasLiveWriter(int File, llvm::StringRef Path, uint32_t Pid);

struct ThreadState {
  std::string Name;
  uint64_t CpuNs = 0;
  uint64_t RunnableNs = 0;
};

/// A running thread as the system sees it. Command, each argument followed by
/// a zero byte, guards against a pid that means another process here.
std::optional<ThreadState> threadState(uint32_t Pid, llvm::StringRef Command,
                                       uint32_t Tid);

/// The most memory that a running process has had resident; 0 if unknown.
/// Command is as above.
uint64_t peakResidentBytes(uint32_t Pid, llvm::StringRef Command);

/// Paths of the files that the process has mapped to write, as they are seen
/// from here.
llvm::ErrorOr<std::vector<std::string>> filesMappedBy(uint32_t Pid);

/// Opens the same file again, even if it has lost its name.
std::string pathOfOpenFile(int File);

/// The clock that the runtime records by.
uint64_t monotonicNs();

/// Gives back the memory behind a part of a read-only file mapping. The bytes
/// stay readable.
void dropMappedPages(llvm::StringRef Bytes);

/// Calls Handler in place of an abort() that follows a failed allocation, which
/// is how LLVM's demangler ends.
void onAbortForMemory(void (*Handler)());

/// Writes to standard error and ends the process, all without allocating.
[[noreturn]] void exitWithError(llvm::StringRef Message, int Status);

struct TerminalSize {
  unsigned Columns = 0;
  unsigned Lines = 0;
};

/// The size of the terminal on standard output; zeros if there is none.
TerminalSize terminalSize();

} // namespace ppprofiler::platform

#endif
