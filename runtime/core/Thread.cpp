#include "Thread.h"

#include "Locks.h"
#include "Usage.h"
#include "arch/Processor.h"
#include "os/Features.h"
#include "os/Process.h"

namespace ppprofiler::rt {

static abi::Slot NoSlot = {abi::RefusesAllKeys, 0, 0};
abi::Slot *NoPosition = &NoSlot;

__thread ThreadLocal Local = {&NoPosition, nullptr, nullptr, 0,  false, false,
                              false,       false,   {},      {}, {}};

static constexpr uint64_t LeastChunk = 512;
static constexpr uint64_t GreatestChunk = 32768;
/// Up to this many, every thread has a record of its own.
static constexpr uint32_t DistinctThreads = 64;
static constexpr unsigned MaxEndedThreadsTried = 64;
/// Once this many have ended, threads of new kinds all count as one kind.
static constexpr uint32_t MaxEndedApart = 1024;
/// So that one large pool does not use that up.
static constexpr uint32_t MaxCountedOfOneKind = 16;

/// Threads that start the same way. Only those share a record, as it has one
/// origin for all its calls.
struct ThreadKind : ThreadKindKey {
  Thread *Ended;
  uint32_t EndedCount;
};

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
  PPPROFILER_ASSERT(Local.IsChanging);
  recording().File.renewSeal();
  return InFile.take(Size, [this](uint64_t Length) {
    ProcessLock Lock(process());
    return recording().File.allocate(Length, CacheLine);
  });
}

void *Thread::allocateMemory(size_t Size) {
  PPPROFILER_ASSERT(Local.IsChanging);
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
  if (Self->Record->Flags & format::ThreadMain)
    return;
  ThreadKind *Kind = Self->Kind;
  if (!Kind || Kind->EndedCount++ < MaxCountedOfOneKind)
    ++Self->recording().EndedApart;
  if (Kind) {
    Self->NextEnded = Kind->Ended;
    Kind->Ended = Self;
  }
}

void watchThreadEnds() { os::setThreadEndHandler(onThreadEnd); }

/// Null for a guess, whose correction must move no other thread's calls. Clears
/// an origin that the kind does not keep.
static ThreadKind *chooseKind(Process &P, const Code *FirstCode,
                              Recorder::ThreadOrigin &Origin) {
  Recording &Now = P.recording();
  auto Find = [&] { return Now.ThreadKinds.find({FirstCode, Origin.Node}); };
  ThreadKind *Kind = Origin.IsGuess ? nullptr : Find();
  if (!Kind && Now.EndedApart >= MaxEndedApart) {
    FirstCode = nullptr;
    Origin = {};
    Kind = Find();
  }
  if (Kind || Origin.IsGuess)
    return Kind;
  return Now.ThreadKinds.findOrAdd({FirstCode, Origin.Node}, P);
}

static Thread *takeOverEndedThread(Recording &Now, ThreadKind &Kind) {
  if (Now.ThreadCount < DistinctThreads || os::isSandboxed())
    return nullptr;
  Thread **Link = &Kind.Ended;
  for (unsigned Tried = 0; *Link && Tried < MaxEndedThreadsTried;
       Link = &(*Link)->NextEnded, ++Tried) {
    Thread *Ended = *Link;
    if (os::threadIsGone(Ended->Tid)) {
      *Link = Ended->NextEnded;
      if (--Kind.EndedCount < MaxCountedOfOneKind)
        --Now.EndedApart;
      return Ended;
    }
  }
  return nullptr;
}

static Thread *addThread(Process &P, ThreadKind *Kind) {
  Recording &Now = P.recording();
  Thread *Added = P.Mode->makeThread(P);
  if (!Added)
    return nullptr;
  RecordBuilder<format::ThreadRecord> Record(*Added);
  if (!Record)
    return nullptr;
  Record->Self = Now.newId();
  Record->StartNs = Record->AccountedNs = Record->RecentSinceNs = P.Clock.now();
  Added->Record = Record.publish(format::Tag::Thread);
  Added->Generation = Now.Generation;
  Added->Kind = Kind;
  Added->Next = Now.Threads;
  Now.Threads = Added;
  ++Now.ThreadCount;
  return Added;
}

Thread *startThread(Process &P, const Code *FirstCode) {
  PPPROFILER_ASSERT(Local.HoldsLock && !knownThread());
  Recorder::ThreadOrigin Origin = P.Mode->originOfThisThread(P);
  ThreadKind *Kind = chooseKind(P, FirstCode, Origin);
  Thread *Self = Kind ? takeOverEndedThread(P.recording(), *Kind) : nullptr;
  if (!Self)
    Self = addThread(P, Kind);
  if (!Self)
    return nullptr;
  Self->Record->Tid = Self->Tid = os::threadId();
  Self->Record->Count += 1;
  Self->Record->Origin = Origin.Node;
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
    copyBytes(Self->Cells, Self->ForkedFrom->Cells, sizeof(Self->Cells));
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
