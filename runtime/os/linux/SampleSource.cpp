#include "os/SampleSource.h"

#include "SampleSignal.h"
#include "SignalActions.h"
#include "SignalStack.h"
#include "Syscall.h"
#include "arch/Processor.h"
#include "os/Thread.h"

namespace ppprofiler::rt::os {

/// A forked child has its parent's, which is not running there.
static __thread SourceState *Latest __attribute__((tls_model("initial-exec")));

static bool AreAllStopped;

static SourceState *ofThisThread() {
  return Latest && Latest->belongsToCaller() ? Latest : nullptr;
}

static void pauseWithGap() {
  SignalsHeld Held;
  if (SourceState *Own = ofThisThread()) {
    Own->pause();
    AllSources.OnGap();
  }
}

void onSampleSignal(const siginfo_t &Info, ucontext_t &Interrupted) {
  SourceState *Own = Latest;
  if (!Own || Own->isInherited())
    return;
  if (Info.si_code != SI_TIMER)
    Own->countEventSignal();
  // Steps are so slow that the next sample would be due before this one ends.
  if (arch::isSingleStepped() || !mendSignalStack(Interrupted))
    return;
  if (__atomic_load_n(&AreAllStopped, __ATOMIC_RELAXED))
    return Own->stop();
  if (addressOf(&Own) - addressOf(Interrupted.uc_stack.ss_sp) <
      SampleSource::CallbackStack)
    return AllSources.OnGap();
  Registers Saved = registersOf(Interrupted);
  if (Info.si_code == SI_TIMER)
    Own->onTimer(uint64_t{1} + Info.si_overrun, Saved);
  else
    Own->onEvents(Saved);
  SampleSource::reclaimSignal();
}

void SampleSource::setGapHandler(void (*Handler)()) {
  AllSources.OnGap = Handler;
}

bool SampleSource::start(Callback OnSample, SamplingChoice Choice) {
  AllSources.OnSample = OnSample;
  AllSources.Choice = Choice;
  if (!Choice.IsOn || !State.start())
    return false;
  State.Stack = adoptSignalStack(State.Stack);
  if (!State.Stack) {
    State.stop();
    return false;
  }
  Latest = &State;
  // If this fails it stays, for the program may yet choose another stack.
  State.resume();
  return true;
}

void SampleSource::hurry() { State.hurry(); }
void SampleSource::sampleFaults() { State.sampleFaults(); }
void SampleSource::stop() { State.stop(); }

void SampleSource::reclaimSignal() {
  if (!Latest || !Latest->isProvisional() || !isLastingSignalReady() ||
      !Latest->isRunning() || Latest->isInherited())
    return;
  SignalsHeld Held;
  if (SourceState *Own = ofThisThread(); Own && Own->isProvisional())
    Own->moveToLastingSignal();
}

void SampleSource::stopAll() {
  __atomic_store_n(&AreAllStopped, true, __ATOMIC_RELAXED);
}

void SampleSource::prepareForExec() {
  if (!Latest || !Latest->isRunning())
    return;
  uint64_t Blocked = 0;
  trySys(SYS_rt_sigprocmask, SIG_BLOCK, 0, &Blocked, sizeof(Blocked));
  if (Blocked & SampleSignals)
    pauseWithGap();
}

void noteUnfitSignalStack() { pauseWithGap(); }

void noteNewSignalStack() {
  SourceState *Own = ofThisThread();
  if (!Own)
    return;
  if (provideSignalStack() != SignalStack::Ours)
    Own->pause();
  Own->resume();
}

bool claimOverflowSignal(const siginfo_t &Info) {
  SignalsHeld Held;
  return Info.si_code == SI_KERNEL && Latest && !Latest->isInherited() &&
         Latest->giveUpIfSignalWasLost();
}

} // namespace ppprofiler::rt::os
