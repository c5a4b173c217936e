#include "PerfEvent.h"

#include "Descriptors.h"
#include "Syscall.h"
#include "arch/Processor.h"
#include "os/Memory.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <time.h>

namespace ppprofiler::rt::os {

static constexpr size_t LeastPageSize = 4096;
// The other half is for the records that tell of throttling.
static_assert(SampleSchedule::MostTimeSamples *
                  (sizeof(perf_event_header) + sizeof(PerfEvent::Record)) <=
              LeastPageSize / 2);

/// The kernel has refused for a reason that will not go away.
static bool IsRefused;

bool PerfEvent::isOffered() {
  // Valgrind cannot run the thread of withOwnDescriptors. A kernel that has the
  // call and allows it gets as far as the null pointer.
  return !__atomic_load_n(&IsRefused, __ATOMIC_RELAXED) &&
         !arch::isUnderValgrind() &&
         trySys(SYS_perf_event_open, 0, 0, -1, -1, PERF_FLAG_FD_CLOEXEC) ==
             -EFAULT;
}

size_t PerfEvent::ringSize() { return 2 * pageSize(); }

static void describe(perf_event_attr &Event, PerfEvent::Counts What,
                     uint64_t Period) {
  zeroBytes(&Event, sizeof(Event));
  Event.size = sizeof(Event);
  Event.type = PERF_TYPE_SOFTWARE;
  Event.config = What == PerfEvent::Counts::TaskClock
                     ? PERF_COUNT_SW_TASK_CLOCK
                     : PERF_COUNT_SW_PAGE_FAULTS;
  Event.sample_period = Period;
  Event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_READ;
  Event.use_clockid = 1;
  Event.clockid = CLOCK_MONOTONIC;
  Event.disabled = 1;
  Event.exclude_kernel = 1;
  // The ring outlives an exec while a vfork child still uses the old memory,
  // and the new program would die of the signal. This needs Linux 5.13.
  Event.remove_on_exec = 1;
}

/// Returns the address of the ring.
static Result mapAndEnable(Result File, uint32_t Samples, int Tid, int Signal) {
  f_owner_ex Owner = {F_OWNER_TID, Tid};
  // Without a signal of its own choice, the event would send SIGIO.
  if (trySys(SYS_fcntl, File, F_SETSIG, Signal) < 0 ||
      trySys(SYS_fcntl, File, F_SETOWN_EX, &Owner) < 0 ||
      trySys(SYS_fcntl, File, F_SETFL, O_ASYNC) < 0)
    return -ENOTSUP;
  size_t Size = PerfEvent::ringSize();
  Result Ring = trySys(SYS_mmap, 0, Size, PROT_READ, MAP_SHARED, File, 0);
  if (Ring < 0 || trySys(SYS_ioctl, File, PERF_EVENT_IOC_REFRESH, Samples) == 0)
    return Ring;
  unmapPages(pointerAt<void>(Ring), Size);
  return -ENOTSUP;
}

Result PerfEvent::open(Counts What, const Batch &Next, int Tid, int Signal) {
  close();
  perf_event_attr Event;
  describe(Event, What, Next.Period);
  Result Outcome = withOwnDescriptors([&] {
    Result File =
        trySys(SYS_perf_event_open, &Event, Tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (File == -EACCES || File == -EINVAL)
      __atomic_store_n(&IsRefused, true, __ATOMIC_RELAXED);
    if (File < 0)
      return File;
    Result Mapped = mapAndEnable(File, Next.Samples, Tid, Signal);
    sys(SYS_close, File);
    return Mapped;
  });
  if (Outcome < 0)
    return Outcome;
  Ring = pointerAt<char>(Outcome);
  Current = Next;
  Taken = Offset = 0;
  return 0;
}

void PerfEvent::close() {
  if (Ring)
    unmapPages(Ring, ringSize());
  Ring = nullptr;
}

bool PerfEvent::take(Record &Next) {
  if (!Ring || isSpent())
    return false;
  uint64_t Head = __atomic_load_n(
      &reinterpret_cast<perf_event_mmap_page *>(Ring)->data_head,
      __ATOMIC_ACQUIRE);
  // Only throttling, again and again, fills the ring. That ends the batch.
  if (Head > pageSize()) {
    Taken = Current.Samples;
    return false;
  }
  while (Offset < Head) {
    const auto *Header =
        reinterpret_cast<const perf_event_header *>(Ring + pageSize() + Offset);
    Offset += Header->size;
    if (Header->type == PERF_RECORD_SAMPLE) {
      Next = *reinterpret_cast<const Record *>(Header + 1);
      ++Taken;
      return true;
    }
  }
  return false;
}

uint32_t PerfEvent::countUntaken() const {
  PerfEvent Copy = *this;
  uint32_t Count = 0;
  for (Record Each; Copy.take(Each);)
    ++Count;
  return Count;
}

} // namespace ppprofiler::rt::os
