#include "Clock.h"

#include "Bytes.h"
#include "Syscall.h"

#include <elf.h>
#include <fcntl.h>

namespace ppprofiler::rt {

using ClockReader = int (*)(clockid_t, timespec *);

static int readBySyscall(clockid_t Clock, timespec *Time) {
  return static_cast<int>(sys(SYS_clock_gettime, Clock, Time));
}

static ClockReader Reader = readBySyscall;

// The kernel maps the vDSO whole, section headers included.
void findClocks(uintptr_t VdsoAddress) {
  if (!VdsoAddress)
    return;
  const auto *Header = pointerAt<const Elf64_Ehdr>(VdsoAddress);
  const auto *Sections =
      pointerAt<const Elf64_Shdr>(VdsoAddress + Header->e_shoff);
  for (unsigned I = 0; I < Header->e_shnum; ++I) {
    const Elf64_Shdr &Table = Sections[I];
    if (Table.sh_type != SHT_DYNSYM)
      continue;
    const auto *Symbols =
        pointerAt<const Elf64_Sym>(VdsoAddress + Table.sh_offset);
    const auto *Names =
        pointerAt<const char>(VdsoAddress + Sections[Table.sh_link].sh_offset);
    uintptr_t Bias = VdsoAddress + Table.sh_offset - Table.sh_addr;
    for (size_t J = 0; J < Table.sh_size / sizeof(Elf64_Sym); ++J)
      if (Bytes(Names + Symbols[J].st_name) == "__vdso_clock_gettime")
        Reader =
            pointerAt<int(clockid_t, timespec *)>(Bias + Symbols[J].st_value);
  }
}

uint64_t readClock(clockid_t Clock) {
  timespec Time = {0, 0};
  Reader(Clock, &Time);
  return Time.tv_sec * uint64_t{1'000'000'000} + Time.tv_nsec;
}

uint64_t readThreadCpuClock(int Tid) {
  // The kernel's encoding of a thread's scheduler clock.
  return readClock(
      static_cast<clockid_t>(~static_cast<unsigned>(Tid) << 3 | 6));
}

bool timeStampCounterIsSound() {
  long File = sys(SYS_openat, AT_FDCWD,
                  "/sys/devices/system/clocksource/clocksource0/"
                  "current_clocksource",
                  O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return false;
  char Name[8] = {};
  sys(SYS_read, File, Name, sizeof(Name) - 1);
  sys(SYS_close, File);
  return Bytes(Name) == "tsc\n";
}

} // namespace ppprofiler::rt
