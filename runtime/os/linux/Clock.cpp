#include "os/Clock.h"

#include "Internal.h"
#include "Syscall.h"
#include "arch/Processor.h"

#include <elf.h>
#include <time.h>

namespace ppprofiler::rt::os {

using ClockReader = int (*)(clockid_t, timespec *);

static int readBySyscall(clockid_t Clock, timespec *Time) {
  return static_cast<int>(trySys(SYS_clock_gettime, Clock, Time));
}

static ClockReader Reader = readBySyscall;
static bool IsCounterForbidden;
static uintptr_t VdsoAddress;
static uintptr_t VdsoSize;

// The kernel maps the vDSO whole, section headers included.
void findVdsoClock() {
  VdsoAddress = auxiliaryValue(AT_SYSINFO_EHDR);
  if (!VdsoAddress)
    return;
  const auto *Header = pointerAt<const Elf64_Ehdr>(VdsoAddress);
  VdsoSize = Header->e_shoff;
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
      if (Bytes(Names + Symbols[J].st_name) == VdsoClockSymbol)
        Reader =
            pointerAt<int(clockid_t, timespec *)>(Bias + Symbols[J].st_value);
  }
}

bool isClockCode(uintptr_t Address) { return Address - VdsoAddress < VdsoSize; }

static uint64_t read(clockid_t Clock, ClockReader With) {
  timespec Time = {0, 0};
  With(Clock, &Time);
  return Time.tv_sec * uint64_t{1'000'000'000} + Time.tv_nsec;
}

/// Not every tracer can unwind from the vDSO, and one that steps slowly stays
/// in it for ever: it starts a read again if the kernel's clock has ticked.
static ClockReader quickReader() {
  return arch::isSingleStepped() && !isSandboxed() ? readBySyscall : Reader;
}

/// The vDSO reads the cycle counter for all but the coarse clocks.
static uint64_t readFinest(clockid_t Fine, clockid_t Coarse) {
  if (!IsCounterForbidden)
    return read(Fine, quickReader());
  return isSandboxed() ? read(Coarse, Reader) : read(Fine, readBySyscall);
}

uint64_t monotonicNs() {
  return readFinest(CLOCK_MONOTONIC, CLOCK_MONOTONIC_COARSE);
}

uint64_t coarseMonotonicNs() {
  return read(CLOCK_MONOTONIC_COARSE, quickReader());
}

uint32_t tickNs() {
  timespec Resolution = {0, 0};
  trySys(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &Resolution);
  return static_cast<uint32_t>(Resolution.tv_nsec);
}

uint64_t unixNs() { return readFinest(CLOCK_REALTIME, CLOCK_REALTIME_COARSE); }

uint64_t processCpuNs() {
  return read(CLOCK_PROCESS_CPUTIME_ID, readBySyscall);
}
uint64_t threadCpuNs() { return read(CLOCK_THREAD_CPUTIME_ID, readBySyscall); }

uint64_t threadCpuNs(int Tid) {
  // The kernel's encoding of a thread's scheduler clock.
  return read(static_cast<clockid_t>(~static_cast<unsigned>(Tid) << 3 | 6),
              readBySyscall);
}

bool cycleCounterIsSound() {
  char Name[sizeof(CycleCounterSource)];
  return !IsCounterForbidden &&
         readKernelFile("/sys/devices/system/clocksource/clocksource0/"
                        "current_clocksource",
                        Name, sizeof(Name)) == CycleCounterSource;
}

void forbidCycleCounter() { IsCounterForbidden = true; }
bool isCycleCounterForbidden() { return IsCounterForbidden; }

} // namespace ppprofiler::rt::os
