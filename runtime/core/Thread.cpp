#include "Thread.h"

#include "Locks.h"
#include "Usage.h"
#include "arch/Processor.h"
#include "os/Features.h"
#include "os/Process.h"

namespace ppprofiler::rt {

static abi2::Slot NoSlot = {abi2::RefusesAllKeys, 0, 0};
abi2::Slot *NoPosition = &NoSlot;

__thread ThreadLocal Local = {&NoPosition, 0,     nullptr, nullptr, 0,
                              0,           false, false,   false};

static constexpr uint64_t LeastChunk = 512;
static constexpr uint64_t GreatestChunk = 32768;
/// Up to this many, every thread has a record of its own.
static constexpr uint32_t DistinctThreads = 64;
static constexpr unsigned MaxEndedThreadsTried = 64;

template <typename Source>
char *Thread::Chunk::take(uint64_t Size, Source Refill) {
  if (Size > static_cast<uint64_t>(End - Next)) {
    uint64_t Step = min(max(Taken / 2, LeastChunk), GreatestChunk);
    uint64_t Length = alignUp(max(Size, Step), CacheLine);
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
  return InFile.take(Size, [this](uint64_t Length) {
    ProcessLock Lock(process());
    return recording().File.allocate(Length, CacheLine);
  });
}

void *Thread::allocateMemory(size_t Size) {
  return InMemory.take(alignUp(Size, sizeof(void *)), [this](uint64_t Length) {
    ProcessLock Lock(process());
    recording().ThreadBytes += Length;
    return process().Memory.make<char>(Length);
  });
}

void Thread::noteLostCall() {
  // A handler that has interrupted a change is no sign that room has run out.
  LostCalls += !Local.IsChanging;
  recording().noteLoss(format::LossCalls);
}

// Later destructors may still make calls, so the state stays the thread's until
// the system no longer knows it.
static void onThreadEnd(void *) {
  Uninterrupted Guard;
  Thread *Self = knownThread();
  if (!Guard || !Self)
    return;
  updateUsage(*Self);
  ProcessLock Lock(Self->process());
  Self->process().Mode->endThread(*Self);
  Self->Record->Flags |= format::ThreadEnded;
  if (!(Self->Record->Flags & format::ThreadMain)) {
    Self->NextEnded = Self->recording().EndedThreads;
    Self->recording().EndedThreads = Self;
  }
}

void watchThreadEnds() { os::setThreadEndHandler(onThreadEnd); }

static Thread *takeOverEndedThread(Recording &Now, const Code *FirstCode,
                                   format::Id Origin) {
  if (Now.ThreadCount < DistinctThreads || os::isSandboxed())
    return nullptr;
  Thread **Link = &Now.EndedThreads;
  for (unsigned Tried = 1; *Link; Link = &(*Link)->NextEnded, ++Tried) {
    Thread *Ended = *Link;
    bool IsAlike =
        Ended->FirstCode == FirstCode && Ended->Record->Origin == Origin;
    if ((IsAlike || Tried > MaxEndedThreadsTried) &&
        os::threadIsGone(Ended->Tid)) {
      *Link = Ended->NextEnded;

      return Ended;
    }
  }
  return nullptr;
}

static Thread *addThread(Process &P, const Code *FirstCode) {
  Recording &Now = P.recording();
  Thread *Added = P.Mode->makeThread(P);
  if (!Added)
    return nullptr;
  RecordBuilder<format::ThreadRecord> Record(*Added);
  if (!Record)
    return nullptr;
  Record->Self = Now.newId();
  Record->StartNs = Record->AccountedNs = P.Clock.now();
  Added->Record = Record.publish(format::Tag::Thread);
  Added->Generation = Now.Generation;
  Added->FirstCode = FirstCode;
  Added->Next = Now.Threads;
  Now.Threads = Added;
  ++Now.ThreadCount;
  return Added;
}

Thread *startThread(Process &P, const Code *FirstCode) {
  format::Id Origin = P.Mode->originOfThisThread(P);
  Thread *Self = takeOverEndedThread(P.recording(), FirstCode, Origin);
  if (!Self)
    Self = addThread(P, FirstCode);
  if (!Self)
    return nullptr;
  Self->Record->Tid = Self->Tid = os::threadId();
  Self->Record->Count += 1;
  Self->Record->Origin = Origin;
  Self->Record->Flags &= format::ThreadLacksRunnable;
  if (!os::System.HasFineCpuClock)
    Self->Record->Flags |= format::ThreadLacksRunnable;
  if (Self->Tid == os::mainThreadId(P.recording().Pid))
    Self->Record->Flags |= format::ThreadMain;
  Self->Record->AccountedNs = P.Clock.now();
  os::readThreadName(Self->Record->Name);
  beginUsage(*Self);

  // Thread-local storage survives a fork, so this is the parent's state.
  Self->ForkedFrom = Local.Self;
  if (Self->ForkedFrom)
    Self->Cells = Self->ForkedFrom->Cells;
  if (!Self->Position)
    Self->Position =
        Self->ForkedFrom ? Self->ForkedFrom->Position : &Self->OwnPosition;
  if (!P.Mode->beginThread(*Self))
    return nullptr;
  Local.Self = Self;
  arch::VectorRegistersKept Kept;
  os::watchThisThread();
  return Self;
}

} // namespace ppprofiler::rt
