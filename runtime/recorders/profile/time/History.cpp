#include "History.h"

#include "HeapLooks.h"
#include "Locator.h"
#include "core/Locks.h"
#include "os/Process.h"

namespace ppprofiler::rt {

using format::HistoryKind;

static constexpr uint64_t ChunkBytes = 2048;
static constexpr uint64_t EntryBytes =
    ChunkBytes - sizeof(format::HistoryRecord);

// The period starts short, so that a short run has detail, and grows by a
// microsecond with each entry. At its longest, an entry stands for 8 to 10 ms
// and takes some 8 bytes. So 16 threads need 5 MB for five minutes, or twice
// that if they wait for locks all the time.
static constexpr uint64_t ShortestPeriodNs = 500'000;
static constexpr uint64_t LongestPeriodNs = 8'000'000;
static constexpr uint64_t PeriodsBetweenClocks = 12;

/// The ring grows past the first only until it holds the second.
static constexpr uint64_t AlwaysKeptBytes = Megabyte;
static constexpr uint64_t KeptNs = 600'000'000'000;

uint64_t historyCapacity(const Process &P) {
  constexpr uint64_t Most = 12 * Megabyte;
  return min(min(max(P.Chosen.MaxSize / 8, Megabyte), Most),
             P.recording().File.capacity() / 8);
}

static uint64_t periodOf(const ThreadHistory &Own) {
  return min(max(Own.Entries * uint64_t{1000}, ShortestPeriodNs),
             LongestPeriodNs);
}

static HistoryChunk *addChunk(Process &P, HistoryRing &Ring) {
  Recording &Now = P.recording();
  // What a sandbox or a full disk has left is kept for counts.
  if (Ring.Bytes + ChunkBytes > historyCapacity(P) || os::isSandboxed() ||
      Now.File.isNearlyFull())
    return nullptr;
  auto *Added = P.Memory.make<HistoryChunk>();
  if (!Added)
    return nullptr;
  RecordBuilder<format::HistoryRecord> Record(Now.File, EntryBytes);
  if (!Record)
    return nullptr;
  Added->Record = Record.publish(format::Tag::History);
  Ring.Bytes += ChunkBytes;
  Now.HistoryBytes += ChunkBytes;
  return Added;
}

static void dropHistoryUntil(Process &P, uint64_t Ns) {
  format::ProcessRecord &Record = *P.recording().Record;
  // A reader must see this before it sees any entry overwritten.
  __atomic_store_n(&Record.HistorySinceNs, max(Record.HistorySinceNs, Ns),
                   __ATOMIC_SEQ_CST);
}

/// Closes the thread's chunk, and gives it an empty one if any is to be had.
static void renewChunk(TimeThread &Self, uint64_t Now) {
  Process &P = Self.process();
  ProcessLock Lock(P);
  HistoryRing &Ring = Self.Times->Ring;
  ThreadHistory &Own = Self.History;
  if (HistoryChunk *Full = Own.Open) {
    Full->Record->ClosedNs = Full->ClosedNs = max(Now, Own.LastNs);
    Full->Newer = nullptr;
    (Ring.Oldest ? Ring.Newest->Newer : Ring.Oldest) = Full;
    Ring.Newest = Full;
  }
  // So that a server's memory levels off soon, however light its load.
  bool HasEnough = Ring.Bytes >= AlwaysKeptBytes && Ring.Oldest &&
                   Ring.Oldest->ClosedNs + KeptNs < Now;
  Own.Open = HasEnough ? nullptr : addChunk(P, Ring);
  if (!Own.Open) {
    dropHistoryUntil(P, Ring.Oldest ? Ring.Oldest->ClosedNs : Now);
    if (!Ring.Oldest)
      return;
    Own.Open = Ring.Oldest;
    Ring.Oldest = Own.Open->Newer;
  }
  format::HistoryRecord &Record = *Own.Open->Record;
  Record.Used = Own.Used = 0;
  Record.Thread = Self.Record->Self;
  Record.StartNs = Own.LastNs = Now;
  __atomic_store_n(&Record.ClosedNs, 0, __ATOMIC_RELEASE);
  if (Own.Paths)
    Own.Paths[1].Count = 0;
}

namespace {

/// Appends one entry to the thread's chunk.
class EntryWriter {
public:
  /// Makes room for an entry with a path of so many functions.
  EntryWriter(TimeThread &Self, uint64_t Now, uint32_t Functions = 0)
      : Own(Self.History), Now(Now) {
    constexpr uint64_t MostFixedBytes = 64;
    constexpr uint64_t MostIdBytes = 5;
    static_assert(MostFixedBytes + SpelledPath::Most * MostIdBytes <=
                  EntryBytes);
    if (!Own.Open ||
        Own.Used + MostFixedBytes + Functions * MostIdBytes > EntryBytes)
      renewChunk(Self, Now);
  }

  ~EntryWriter() {
    PPPROFILER_ASSERT(Own.Used <= EntryBytes);
    if (Own.Open)
      __atomic_store_n(&Own.Open->Record->Used, Own.Used, __ATOMIC_RELEASE);
  }

  EntryWriter(const EntryWriter &) = delete;
  EntryWriter &operator=(const EntryWriter &) = delete;

  void begin(HistoryKind Kind, uint64_t Values) {
    uint64_t Microseconds = lessOrZero(Now, Own.LastNs) / 1000;
    Own.LastNs += Microseconds * 1000;
    Own.Entries += Own.Entries != UINT32_MAX;
    add(Values << format::HistoryKindBits | static_cast<uint64_t>(Kind));
    add(Microseconds);
  }

  void add(uint64_t Value) {
    if (!Own.Open)
      return;
    auto *Bytes = reinterpret_cast<uint8_t *>(Own.Open->Record + 1);
    for (; Value >= 0x80; Value >>= 7)
      Bytes[Own.Used++] = static_cast<uint8_t>(Value | 0x80);
    Bytes[Own.Used++] = static_cast<uint8_t>(Value);
  }

  void addLength(uint64_t Ns) { add((Ns + 500) / 1000); }

private:
  ThreadHistory &Own;
  uint64_t Now;
};

} // namespace

/// Does nothing in a handler that has interrupted a change to the runtime.
template <typename Action>
static void withSignalsHeld(TimeThread &Self, Action Write) {
  if (Self.IsSampling)
    return Write();
  if (Uninterrupted Guard; Guard)
    Write();
}

/// The time that an entry for this event is to stand for; zero for no entry.
static uint64_t takeDue(ThreadHistory &Own, HistoryKind Kind, uint64_t Ns,
                        uint64_t Now) {
  uint64_t PeriodNs = periodOf(Own);
  if (Ns >= PeriodNs)
    return Ns;
  int64_t &OwedNs = Own.OwedNs[static_cast<unsigned>(Kind)];
  OwedNs += static_cast<int64_t>(Ns);
  if (OwedNs < static_cast<int64_t>(PeriodNs))
    return 0;
  // It varies, so that no pattern of events stays in step. The entry may pay a
  // little ahead, and then the next one comes later.
  uint64_t DueNs = PeriodNs + (Now * 0x9e3779b97f4a7c15 >> 32) % (PeriodNs / 4);
  OwedNs -= static_cast<int64_t>(DueNs);
  return DueNs;
}

static void writeWithPath(TimeThread &Self, HistoryKind Kind, format::Id Record,
                          uint64_t Ns, uint64_t Now,
                          const arch::Registers *Interrupted) {
  SpelledPath &Path = Self.History.Paths[0];
  SpelledPath &Last = Self.History.Paths[1];
  spellPath(Self, Interrupted, Path);
  EntryWriter Entry(Self, Now, Path.Count);
  uint32_t Shared = 0;
  while (Shared < min(Path.Count, Last.Count) &&
         Path.fromOutside(Shared) == Last.fromOutside(Shared))
    ++Shared;
  Entry.begin(Kind, 3 + Path.Count - Shared);
  Entry.add(Record);
  Entry.addLength(Ns);
  Entry.add(Shared);
  for (uint32_t I = Shared; I < Path.Count; ++I)
    Entry.add(Path.fromOutside(I));
  copyBytes(&Last, &Path, sizeof(Path));
}

void rememberTime(TimeThread &Self, HistoryKind Kind,
                  const format::TimeRecord &Record, uint64_t Ns, uint64_t Now,
                  const arch::Registers *Interrupted) {
  PPPROFILER_ASSERT(Kind <= HistoryKind::Fault);
  if (!Ns)
    return;
  Self.Instances.add(Kind, Record, Ns);
  ThreadHistory &Own = Self.History;
  uint64_t DueNs = takeDue(Own, Kind, Ns, Now);
  if (!DueNs)
    return;
  if (DueNs == Ns && Kind == HistoryKind::System)
    Kind = HistoryKind::LongSystem;
  else if (DueNs == Ns && Kind == HistoryKind::Wait)
    Kind = HistoryKind::LongWait;
  withSignalsHeld(Self, [&] {
    bool LacksPath = Record.Flags & format::TimeLacksPath;
    if (LacksPath && !Own.Paths)
      Own.Paths = Self.make<SpelledPath>(sizeof(SpelledPath));
    if (LacksPath && Own.Paths)
      return writeWithPath(Self, Kind, Record.Self, DueNs, Now, Interrupted);
    EntryWriter Entry(Self, Now);
    Entry.begin(Kind, 2);
    Entry.add(Record.Self);
    Entry.addLength(DueNs);
  });
}

void rememberLockWait(TimeThread &Self, format::Id Record, uint64_t Ns,
                      uint64_t Now) {
  if (!Ns)
    return;
  Self.Instances.addLockWait(Record, Ns);
  if (uint64_t DueNs = takeDue(Self.History, HistoryKind::LockWait, Ns, Now))
    withSignalsHeld(Self, [&] {
      EntryWriter Entry(Self, Now);
      Entry.begin(HistoryKind::LockWait, 3);
      Entry.add(Record);
      Entry.addLength(DueNs);
      Entry.addLength(Ns);
    });
}

static void add(format::ThreadClocks &Sum, const format::ThreadClocks &More) {
  Sum.RanNs += More.RanNs;
  Sum.BlockedNs += More.BlockedNs;
  Sum.RunnableNs += More.RunnableNs;
}

static void writeClocks(TimeThread &Self, uint64_t Now) {
  format::ThreadRecord &Record = *Self.Record;
  {
    EntryWriter Entry(Self, Now);
    Entry.begin(HistoryKind::Clocks, 4);
    Entry.addLength(lessOrZero(Now, Record.RecentSinceNs));
    Entry.addLength(Record.Recent.RanNs);
    Entry.addLength(Record.Recent.BlockedNs);
    Entry.addLength(Record.Recent.RunnableNs);
  }
  add(Self.History.Earlier, Record.Recent);
  Record.Recent = {};
  Record.RecentSinceNs = Now;
}

static void writeHeap(TimeThread &Self, uint64_t Now) {
  const uint64_t *Followed = Self.process().HeapBytes;
  if (!Followed)
    return;
  lookAtHeapIfDue(Self.process(), Now);
  // One thread's entry serves all. An unchanged size is repeated, so that every
  // span of a busy process has one.
  constexpr uint64_t RepeatNs = 500'000'000;
  HistoryRing &Ring = Self.Times->Ring;
  uint64_t Bytes = __atomic_load_n(Followed, __ATOMIC_RELAXED);
  uint64_t LastNs = __atomic_load_n(&Ring.HeapAtNs, __ATOMIC_RELAXED);
  bool IsSame = Bytes == __atomic_load_n(&Ring.HeapBytes, __ATOMIC_RELAXED);
  if (Now < LastNs + (IsSame ? RepeatNs : periodOf(Self.History)))
    return;
  __atomic_store_n(&Ring.HeapAtNs, Now, __ATOMIC_RELAXED);
  __atomic_store_n(&Ring.HeapBytes, Bytes, __ATOMIC_RELAXED);
  EntryWriter Entry(Self, Now);
  Entry.begin(HistoryKind::HeapSize, 1);
  Entry.add(Bytes);
}

void rememberClocks(TimeThread &Self, format::ThreadClocks Interval,
                    uint64_t Now) {
  add(Self.Record->Recent, Interval);
  if (Now > Self.Record->RecentSinceNs +
                PeriodsBetweenClocks * periodOf(Self.History) &&
      (Self.IsSampling || !Local.IsChanging))
    withSignalsHeld(Self, [&] {
      writeClocks(Self, Now);
      writeHeap(Self, Now);
    });
}

format::ThreadClocks clocksOf(const TimeThread &Self) {
  format::ThreadClocks Sum = Self.History.Earlier;
  add(Sum, Self.Record->Recent);
  return Sum;
}

} // namespace ppprofiler::rt
