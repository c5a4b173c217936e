#include "OutsideRequests.h"

#include "HeapHooks.h"
#include "Instance.h"
#include "core/OwnCode.h"

namespace ppprofiler::rt {

using format::Action;
using format::Outcome;

static Outcome act(Process &P, Action Wanted) {
  switch (Wanted) {
  case Action::Start:
    startRecording(P);
    return Outcome::Done;
  case Action::Stop:
    stopRecording(P);
    return Outcome::Done;
  case Action::Reset:
    resetRecording(P);
    resetHeap(P);
    return Outcome::Done;
  case Action::HeapOn:
    return switchHeapOn(P) ? Outcome::Done : Outcome::Impossible;
  case Action::HeapOff:
    switchHeapOff(P);
    return Outcome::Done;
  }
  return Outcome::Impossible;
}

static constexpr uint32_t CodeMask = (1U << format::RequestCodeBits) - 1;

static bool isPossibleNow(uint32_t Request, Loader Reach) {
  return TheProcess.IsOn && !isChangingHeap() &&
         (Reach == Loader::MayBeCalled ||
          static_cast<Action>(Request & CodeMask) != Action::HeapOn);
}

static void serveUninterrupted(Loader Reach) {
  Process &P = TheProcess;
  Recording &Now = P.recording();
  // A file that something else has overwritten holds no request.
  if (!P.isRecordingProcess() || !Now.File.isSealed() ||
      __atomic_exchange_n(&Now.IsServingRequest, true, __ATOMIC_ACQUIRE))
    return;
  uint32_t Request = __atomic_load_n(&Now.Record->Request, __ATOMIC_ACQUIRE);
  if (Request != Now.ServedRequest && isPossibleNow(Request, Reach)) {
    __atomic_store_n(&Now.ServedRequest, Request, __ATOMIC_RELAXED);
    Outcome Result = act(P, static_cast<Action>(Request & CodeMask));
    __atomic_store_n(&Now.Record->Answer,
                     (Request & ~CodeMask) | static_cast<uint32_t>(Result),
                     __ATOMIC_RELEASE);
  }
  __atomic_store_n(&Now.IsServingRequest, false, __ATOMIC_RELEASE);
}

void serveOutsideRequest(Loader Reach) {
  if (isPossibleNow(TheProcess.recording().Record->Request, Reach))
    if (Uninterrupted Guard; Guard)
      serveUninterrupted(Reach);
}

// A library may be halfway through taking the loader's lock, or hold one that
// the loader needs, as an allocator does.
void serveOutsideRequestInSample(uintptr_t Address) {
  const Module *Running = moduleAround(TheProcess, Address);
  serveUninterrupted(Running && Running->IsAttached && !isOwnCode(Address)
                         ? Loader::MayBeCalled
                         : Loader::OutOfReach);
}

} // namespace ppprofiler::rt
