#include "support/Platform.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include <cerrno>
#include <csignal>
#include <ctime>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace ppprofiler::platform {

static std::string textOf(const llvm::Twine &Path) {
  auto File = llvm::MemoryBuffer::getFileAsStream(Path);
  return File ? (*File)->getBuffer().str() : "";
}

bool hasLiveWriter(int File, llvm::StringRef Path, uint32_t Pid) {
  if (flock(File, LOCK_SH | LOCK_NB) != 0)
    return errno == EWOULDBLOCK;
  flock(File, LOCK_UN);
  // On overlayfs, the runtime's mapping does not keep its lock.
  struct statfs System = {};
  return fstatfs(File, &System) == 0 &&
         System.f_type == OVERLAYFS_SUPER_MAGIC &&
         llvm::StringRef(textOf("/proc/" + llvm::Twine(Pid) + "/maps"))
             .contains(("/" + llvm::sys::path::filename(Path) + "\n").str());
}

std::optional<ThreadState> threadState(uint32_t Pid, llvm::StringRef Command,
                                       uint32_t Tid) {
  std::string Task =
      "/proc/" + std::to_string(Pid) + "/task/" + std::to_string(Tid);
  ThreadState State;
  std::string Times = textOf(Task + "/schedstat");
  auto [Running, Rest] = llvm::StringRef(Times).split(' ');
  if (!llvm::StringRef(textOf(Task + "/cmdline")).starts_with(Command) ||
      Running.getAsInteger(10, State.CpuNs) ||
      Rest.consumeInteger(10, State.RunnableNs))
    return std::nullopt;
  State.Name = llvm::StringRef(textOf(Task + "/comm")).rtrim('\n');
  return State;
}

uint64_t peakResidentBytes(uint32_t Pid, llvm::StringRef Command) {
  std::string Process = "/proc/" + std::to_string(Pid);
  std::string Status = textOf(Process + "/status");
  llvm::StringRef Figure =
      llvm::StringRef(Status).split("VmHWM:").second.ltrim();
  uint64_t Kibibytes = 0;
  if (!llvm::StringRef(textOf(Process + "/cmdline")).starts_with(Command) ||
      Figure.consumeInteger(10, Kibibytes))
    return 0;
  return Kibibytes << 10U;
}

llvm::ErrorOr<std::vector<std::string>> filesMappedBy(uint32_t Pid) {
  std::string Home = "/proc/" + std::to_string(Pid);
  auto Maps = llvm::MemoryBuffer::getFileAsStream(Home + "/maps");
  if (!Maps)
    return Maps.getError();
  std::vector<std::string> Paths;
  for (llvm::StringRef Line : llvm::split((*Maps)->getBuffer(), '\n')) {
    size_t Start = Line.find('/');
    if (!Line.take_front(Start).contains(" rw-s ") || Start >= Line.size())
      continue;
    // A container has a root of its own.
    std::string Path = Line.drop_front(Start).str();
    if (std::string Inside = (llvm::Twine(Home) + "/root" + Path).str();
        llvm::sys::fs::exists(Inside) &&
        !llvm::sys::fs::equivalent(Inside, Path))
      Path = Inside;
    if (!llvm::is_contained(Paths, Path))
      Paths.push_back(Path);
  }
  return Paths;
}

std::string pathOfOpenFile(int File) {
  return "/proc/self/fd/" + std::to_string(File);
}

uint64_t monotonicNs() {
  timespec Now{};
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return static_cast<uint64_t>(Now.tv_sec) * 1000000000 +
         static_cast<uint64_t>(Now.tv_nsec);
}

void dropMappedPages(llvm::StringRef Bytes) {
  auto PageSize = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  uintptr_t Lead = reinterpret_cast<uintptr_t>(Bytes.data()) % PageSize;
  madvise(const_cast<char *>(Bytes.data() - Lead), Bytes.size() + Lead,
          MADV_DONTNEED);
}

void onAbortForMemory(void (*Handler)()) {
  static void (*Chosen)();
  Chosen = Handler;
  // Once this returns, abort() goes on to end the process.
  std::signal(SIGABRT, [](int) {
    if (errno == ENOMEM)
      Chosen();
  });
}

void exitWithError(llvm::StringRef Message, int Status) {
  // Removes the output files that are half written.
  llvm::sys::RunInterruptHandlers();
  for (llvm::StringRef Part :
       {llvm::StringRef("ppprofiler: error: "), Message, llvm::StringRef("\n")})
    if (write(STDERR_FILENO, Part.data(), Part.size()) < 0)
      break;
  _exit(Status);
}

TerminalSize terminalSize() {
  winsize Size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &Size) != 0)
    return {};
  return {Size.ws_col, Size.ws_row};
}

} // namespace ppprofiler::platform
