#include "Thread.h"

#include "Control.h"
#include "Locks.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>

namespace ppprofiler::rt {

__thread ThreadLocal Local = {{NoTransitions}, nullptr, false, false, false};

static constexpr uint64_t CacheLine = 64;
static constexpr uint64_t LeastChunk = 512;
static constexpr uint64_t GreatestChunk = 32768;
/// Up to this many, every thread has a record of its own.
static constexpr uint32_t DistinctThreads = 64;
static constexpr unsigned MaxEndedThreadsTried = 64;
/// glibc stores the values of higher keys in memory from malloc.
static constexpr pthread_key_t KeysWithoutMalloc = 32;

static pthread_key_t EndKey = KeysWithoutMalloc;

template <typename Source>
char *Thread::Chunk::take(uint64_t Size, Source Refill) {
  if (Size > static_cast<uint64_t>(End - Next)) {
    uint64_t Step = lesser(greater(Taken / 2, LeastChunk), GreatestChunk);
    uint64_t Length = alignUp(greater(Size, Step), CacheLine);
    char *Start = Refill(Length);
    // The last of the space is used to the end.
    if (!Start)
      Start = Refill(Length = alignUp(Size, CacheLine));
    if (!Start)
      return nullptr;
    Next = Start;
    End = Start + Length;
    Taken += Length;
  }
  Next += Size;
  return Next - Size;
}

char *Thread::allocate(uint64_t Size) {
  return InFile.take(Size, [](uint64_t Length) {
    ProcessLock Lock;
    return recording().File.allocate(Length, CacheLine);
  });
}

void *Thread::allocateMemory(size_t Size) {
  return InMemory.take(alignUp(Size, sizeof(void *)), [](uint64_t Length) {
    ProcessLock Lock;
    recording().TreeBytes += Length;
    return TheProcess.Memory.make<char>(Length);
  });
}

void refreshThreadRecord(Thread &Self) {
  if (TheProcess.Sandboxed)
    return;
  sys(SYS_prctl, PR_GET_NAME, Self.Record->Name);
  Self.Record->CpuNs = Self.EarlierCpuNs + readClock(CLOCK_THREAD_CPUTIME_ID);
}

void refreshOtherThread(Thread &Other) {
  if (uint64_t CpuNs = readThreadCpuClock(Other.Tid))
    Other.Record->CpuNs = Other.EarlierCpuNs + CpuNs;
  Text<64> Path;
  (Path.clear() << "/proc/self/task/").number(Other.Tid) << "/comm";
  long File =
      sys(SYS_openat, AT_FDCWD, Path.terminated(), O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return;
  char Name[sizeof(Other.Record->Name)] = {};
  long Size = sys(SYS_read, File, Name, sizeof(Name));
  sys(SYS_close, File);
  if (Size > 0) {
    // It ends with a line break.
    Name[Size - 1] = 0;
    copyBytes(Other.Record->Name, Name, sizeof(Name));
  }
}

// Later destructors may still make calls, so the state stays the thread's until
// the kernel no longer knows it.
static void onThreadEnd(void *) {
  Uninterrupted Guard;
  Thread *Self = knownThread();
  if (!Guard || !Self)
    return;
  leaveAllRows(*Self);
  refreshThreadRecord(*Self);
  Self->Record->Flags |= format::ThreadEnded;
  Self->Sampler.HasTried = true;
  ProcessLock Lock;
  if (TheProcess.Sandboxed)
    return;
  Self->Sampler.Timer.stop();
  if (!(Self->Record->Flags & format::ThreadMain)) {
    Self->NextEnded = recording().EndedThreads;
    recording().EndedThreads = Self;
  }
}

void watchThreadEnds() {
  if (pthread_key_create(&EndKey, onThreadEnd) != 0)
    EndKey = KeysWithoutMalloc;
}

static Thread *takeOverEndedThread(const Site *FirstSite) {
  Recording &Now = recording();
  if (Now.ThreadCount < DistinctThreads || TheProcess.Sandboxed)
    return nullptr;
  Thread **Link = &Now.EndedThreads;
  for (unsigned Tried = 1; *Link; Link = &(*Link)->NextEnded, ++Tried) {
    Thread *Ended = *Link;
    if ((Ended->FirstSite == FirstSite || Tried > MaxEndedThreadsTried) &&
        sys(SYS_tgkill, Now.Pid, Ended->Tid, 0) == -ESRCH) {
      *Link = Ended->NextEnded;
      Ended->EarlierCpuNs = Ended->Record->CpuNs;
      Ended->Sampler.HasTried = false;
      return Ended;
    }
  }
  return nullptr;
}

static Thread *addThread(const Site *FirstSite) {
  Recording &Now = recording();
  auto *Added = static_cast<Thread *>(
      TheProcess.Memory.allocate(alignUp(sizeof(Thread), CacheLine)));
  if (!Added)
    return nullptr;
  Node &Root = Added->Tree.Root;
  Root.Home = Added;
  if (TheProcess.RecordingMode == Mode::Profile) {
    Root.Position = Added->Tree.Hot.addPosition(Root);
    if (!Root.Position)
      return nullptr;
  }
  RecordBuilder<format::ThreadRecord> Record(*Added);
  if (!Record)
    return nullptr;
  Record->Self = newId();
  Record->StartNs = Record->AccountedNs = now();
  Added->Record = Record.publish(format::Tag::Thread);
  Added->Generation = Now.Generation;
  Added->FirstSite = FirstSite;
  Added->Next = Now.Threads;
  Now.Threads = Added;
  ++Now.ThreadCount;
  return Added;
}

abi::Token outermostToken(const Thread &Self) {
  return TheProcess.RecordingMode == Mode::Profile ? Self.Tree.Root.Position
                                                   : tokenOfDepth(0);
}

Thread *startThread(const Site *FirstSite) {
  Thread *Self = takeOverEndedThread(FirstSite);
  if (!Self)
    Self = addThread(FirstSite);
  if (!Self)
    return nullptr;
  Self->Tid = TheProcess.Sandboxed ? 0 : static_cast<int>(sys(SYS_gettid));
  Self->Record->Tid = Self->Tid;
  Self->Record->Count += 1;
  Self->Record->Flags =
      Self->Tid == recording().Pid ? uint32_t{format::ThreadMain} : 0;
  Self->Record->AccountedNs = now();
  if (!TheProcess.Sandboxed)
    sys(SYS_prctl, PR_GET_NAME, Self->Record->Name);

  Self->ForkedFrom = Local.Self;
  // A forked child goes on inside the calls that its parent had open.
  if (Local.Self)
    inheritCallStack(*Self, *Local.Self);
  else
    Local.Current = outermostToken(*Self);
  Local.Self = Self;
  if (EndKey < KeysWithoutMalloc) {
    VectorRegistersKept Kept;
    pthread_setspecific(EndKey, Self);
  }
  return Self;
}

} // namespace ppprofiler::rt
