// Windows has no timer that interrupts a thread, so a thread of the runtime's
// suspends each in turn. It goes by the wall clock, and sees waits too: a wait
// is not ended by being suspended.

#include "os/SampleSource.h"

#include "ExitCode.h"
#include "Suspension.h"
#include "ThreadState.h"
#include "arch/Processor.h"
#include "os/Clock.h"
#include "os/Thread.h"
#include "x86_64/Context.h"

namespace ppprofiler::rt::os {
namespace {

/// Its thread takes it and stops it; only the sampler frees it.
struct Subject {
  enum Stage : uint32_t { Free, Running, Stopped } Now;
  HANDLE Thread;
  /// The thread's copy of this module's thread-local variables.
  void *Variables;
  uint64_t DueNs;
  /// Until then it gets one sample, and is only watched for its end.
  bool IsHurried;
  bool HasHadLeisurely;
  /// What the last sample saw, and since when samples have seen the same.
  uintptr_t ProgramCounter;
  uintptr_t StackPointer;
  uint64_t CpuNs;
  uint64_t StillSinceNs;

  Stage stage() const { return __atomic_load_n(&Now, __ATOMIC_ACQUIRE); }
  void become(Stage Next) { __atomic_store_n(&Now, Next, __ATOMIC_RELEASE); }
};

} // namespace

/// A thread that stands still is looked at again after this part of that time.
static constexpr uint64_t PartOfStillness = 16;
static constexpr uint64_t LongestIntervalNs = 100'000'000;
/// However many threads there are, the sampler rests this many times as long as
/// it works.
static constexpr uint64_t RestPerWork = 4;
static constexpr unsigned MostSubjects = 4096;

static SampleSource::Callback Tick;
static uint64_t IntervalNs;
static Subject Subjects[MostSubjects];
static unsigned SubjectsUsed;
/// These two change only under the SampleLock. Null and zero if none runs.
static HANDLE Sampler;
static DWORD SamplerId;
/// The id of a timer that has nothing to sample.
static constexpr int Idle = -1;

void tellSamplerOfThreadEnd() {
  if (Sampler && GetCurrentThreadId() != SamplerId)
    noteOwnEnd();
}

// It is not inlined, as the compiler takes a variable's address for a constant.
__attribute__((noinline)) static void tickAsSubject(const Sample &Seen,
                                                    uint64_t CpuNs) {
  ++OwnState.Holds;
  OwnState.IsSampled = true;
  OwnState.SampledCpuNs = CpuNs;
  Tick(Seen);
  OwnState.IsSampled = false;
  --OwnState.Holds;
}

/// Nothing between the suspension and the resumption may wait for a lock, nor
/// use the heap.
static bool sample(Subject &Each, uint64_t CpuNs, Registers &Seen) {
  // ExitProcess holds this lock while it ends the other threads. It must not
  // end this one while that has the exiting thread suspended.
  Native.AcquirePebLock();
  bool IsTaken = false;
  if (Suspension Stopped{Each.Thread}) {
    // The thread has not stopped until its registers have been read.
    IsTaken = readRegisters(Each.Thread, Seen) &&
              TryAcquireSRWLockExclusive(&SampleLock);
    if (IsTaken && Each.stage() == Subject::Running) {
      void *Own = arch::threadVariables();
      arch::threadVariables() = Each.Variables;
      Each.HasHadLeisurely = true;
      tickAsSubject(
          {Each.IsHurried ? Sample::Cause::Time : Sample::Cause::Leisurely,
           Seen},
          CpuNs);
      arch::threadVariables() = Own;
    }
  }
  if (IsTaken)
    ReleaseSRWLockExclusive(&SampleLock);
  Native.ReleasePebLock();
  return IsTaken;
}

static void visit(Subject &Each, uint64_t NowNs) {
  // TerminateThread tells nobody.
  if (WaitForSingleObject(Each.Thread, 0) != WAIT_TIMEOUT) {
    noteTerminated(Each.Thread);
    Each.become(Subject::Stopped);
    return;
  }
  if (!Each.IsHurried && Each.HasHadLeisurely)
    return;
  uint64_t CpuNs = cpuNsOf(Each.Thread);
  Registers Seen;
  if (!sample(Each, CpuNs, Seen))
    return;
  if (Seen.ProgramCounter != Each.ProgramCounter ||
      Seen.stackPointer() != Each.StackPointer || CpuNs != Each.CpuNs)
    Each.StillSinceNs = NowNs;
  Each.ProgramCounter = Seen.ProgramCounter;
  Each.StackPointer = Seen.stackPointer();
  Each.CpuNs = CpuNs;
  Each.DueNs = NowNs + min((NowNs - Each.StillSinceNs) / PartOfStillness,
                           LongestIntervalNs);
}

/// Whether any is running.
static bool visitAll() {
  bool IsAnyRunning = false;
  for (unsigned I = 0; I < __atomic_load_n(&SubjectsUsed, __ATOMIC_ACQUIRE);
       ++I) {
    Subject &Each = Subjects[I];
    if (uint64_t NowNs = monotonicNs();
        Each.stage() == Subject::Running && NowNs >= Each.DueNs)
      visit(Each, NowNs);
    if (Each.stage() == Subject::Stopped) {
      CloseHandle(Each.Thread);
      Each.become(Subject::Free);
    }
    IsAnyRunning |= Each.stage() != Subject::Free;
  }
  return IsAnyRunning;
}

/// Fails if a timer has been started meanwhile.
static bool retire() {
  Native.AcquirePebLock();
  bool IsDone = TryAcquireSRWLockExclusive(&SampleLock);
  if (IsDone) {
    for (unsigned I = 0; I < SubjectsUsed; ++I)
      IsDone &= Subjects[I].stage() == Subject::Free;
    if (IsDone) {
      CloseHandle(Sampler);
      Sampler = nullptr;
    }
    ReleaseSRWLockExclusive(&SampleLock);
  }
  Native.ReleasePebLock();
  return IsDone;
}

static HANDLE makeTimer() {
  // CREATE_WAITABLE_TIMER_HIGH_RESOLUTION came with Windows 10. timeBeginPeriod
  // would change the program's own sleeps.
  constexpr DWORD HighResolution = 2;
  HANDLE Timer = CreateWaitableTimerExW(nullptr, nullptr, HighResolution,
                                        TIMER_ALL_ACCESS);
  return Timer ? Timer : CreateWaitableTimerW(nullptr, FALSE, nullptr);
}

static void rest(HANDLE Timer, uint64_t Ns) {
  LARGE_INTEGER FromNow;
  FromNow.QuadPart = -static_cast<LONGLONG>(Ns / 100);
  if (Timer && SetWaitableTimer(Timer, &FromNow, 0, nullptr, nullptr, FALSE))
    WaitForSingleObject(Timer, INFINITE);
  else
    Sleep(Ns / 1'000'000);
}

// A process lives while any thread does, so this one ends after the last that
// it samples.
static DWORD WINAPI runSampler(void *) {
  SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_HIGHEST);
  OwnedHandle Timer(makeTimer());
  for (uint64_t WorkNs = 0;;) {
    rest(Timer, max(min(WorkNs * RestPerWork, LongestIntervalNs), IntervalNs));
    hookSuspensionCalls();
    uint64_t StartNs = monotonicNs();
    if (!visitAll() && retire())
      break;
    WorkNs = monotonicNs() - StartNs;
  }
  return awaitLastExitCode();
}

void abandonSampler() {
  // It has not begun, as it waits for the loader's lock.
  if (Sampler)
    TerminateThread(Sampler, 0);
}

static Subject *freeSubject() {
  for (Subject &Each : Subjects)
    if (Each.stage() == Subject::Free)
      return &Each;
  return nullptr;
}

// The time that a missed sample stands for goes to the next.
void SampleSource::setGapHandler(void (*)()) {}

bool SampleSource::start(Callback OnSample, SamplingChoice Choice) {
  if (!Choice.IsOn)
    return false;
  Tick = OnSample;
  IntervalNs =
      Choice.PerSecond ? 1'000'000'000 / Choice.PerSecond : SampleIntervalNs;
  State.Kind = format::SampleSource::None;
  // The sampler gets here through a DllMain that has probes.
  if (OwnState.HasEnded || isLastThread() ||
      (Sampler && GetCurrentThreadId() == SamplerId)) {
    State.SubjectPlusOne = Idle;
    return true;
  }
  constexpr SIZE_T StackSize = 256 << 10;
  if (!Sampler)
    Sampler = CreateThread(nullptr, StackSize, runSampler, nullptr,
                           STACK_SIZE_PARAM_IS_A_RESERVATION, &SamplerId);
  Subject *Own = Sampler ? freeSubject() : nullptr;
  HANDLE Thread = Own ? copyHandle(GetCurrentThread()) : nullptr;
  if (!Thread)
    return false;
  Own->Thread = Thread;
  Own->Variables = arch::threadVariables();
  Own->DueNs = Own->ProgramCounter = 0;
  OwnState.Subject = State.SubjectPlusOne =
      static_cast<int>(Own - Subjects) + 1;
  Own->IsHurried = Own->HasHadLeisurely = false;
  Own->become(Subject::Running);
  __atomic_store_n(&SubjectsUsed,
                   max<unsigned>(SubjectsUsed, State.SubjectPlusOne),
                   __ATOMIC_RELEASE);
  return true;
}

void SampleSource::hurry() {
  if (!isRunning() || State.Kind != format::SampleSource::None)
    return;
  State.Kind = format::SampleSource::Suspension;
  if (State.SubjectPlusOne > 0) {
    Subjects[State.SubjectPlusOne - 1].IsHurried = true;
    Subjects[State.SubjectPlusOne - 1].DueNs = 0;
  }
}

void SampleSource::sampleFaults() {}

void SampleSource::stop() {
  int Running = __atomic_exchange_n(&State.SubjectPlusOne, 0, __ATOMIC_RELAXED);
  if (Running > 0)
    Subjects[Running - 1].become(Subject::Stopped);
  if (Running == OwnState.Subject)
    OwnState.Subject = 0;
}

// A view cannot lose its file.
void SampleSource::stopAll() {}

// These are about signals.
void SampleSource::reclaimSignal() {}
void SampleSource::prepareForExec() {}

} // namespace ppprofiler::rt::os
