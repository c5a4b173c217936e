#include "os/Usage.h"

#include "Internal.h"
#include "Syscall.h"
#include "os/Memory.h"
#include "os/Thread.h"

namespace ppprofiler::rt::os {

/// The number after Label and any blanks.
static bool readNumberAfter(Bytes Text, Bytes Label, uint64_t &Number) {
  while (!Text.empty() && !Text.startsWith(Label))
    Text = Text.from(1);
  if (Text.empty())
    return false;
  Text = Text.from(Label.Size);
  while (Text.startsWith(" ") || Text.startsWith("\t"))
    Text = Text.from(1);
  return Text.takeNumber(Number);
}

bool readRunnableNs(int Tid, uint64_t &Ns) {
  Text<64> Path;
  // In a pid namespace, /proc may know the thread by another id.
  if (Tid == threadId())
    Path.clear() << "/proc/thread-self";
  else
    (Path.clear() << "/proc/self/task/").number(Tid);
  char Buffer[64];
  Bytes Line = readKernelFile((Path << "/schedstat").terminated(), Buffer,
                              sizeof(Buffer));
  // A kernel that keeps no such figures says that the thread has never run.
  return !Line.startsWith("0 0 0") && readNumberAfter(Line, " ", Ns);
}

uint64_t processSystemNs() {
  rusage Usage;
  Usage.ru_stime = {0, 0};
  trySys(SYS_getrusage, RUSAGE_SELF, &Usage);
  return (Usage.ru_stime.tv_sec * uint64_t{1'000'000} +
          Usage.ru_stime.tv_usec) *
         1000;
}

// getrusage would tell of the program that ran before the exec, too.
uint64_t peakResidentBytes() {
  static char Buffer[2048];
  Bytes Status = readKernelFile("/proc/self/status", Buffer, sizeof(Buffer));
  uint64_t Kibibytes = 0;
  if (Status.Size < sizeof(Buffer)) {
    readNumberAfter(Status, "VmHWM:", Kibibytes);
    return Kibibytes << 10;
  }
  // The figure comes after the list of groups, which may have 65,536 of ten
  // digits.
  constexpr size_t LongestStatus = 768 << 10;
  if (auto *Pages = static_cast<char *>(mapPages(LongestStatus))) {
    readNumberAfter(readKernelFile("/proc/self/status", Pages, LongestStatus),
                    "VmHWM:", Kibibytes);
    unmapPages(Pages, LongestStatus);
  }
  return Kibibytes << 10;
}

} // namespace ppprofiler::rt::os
