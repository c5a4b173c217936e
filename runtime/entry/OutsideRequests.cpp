#include "OutsideRequests.h"

#include "HeapHooks.h"
#include "Instance.h"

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
  default:
    return Outcome::Impossible;
  }
}

void serveOutsideRequest(bool IsInSample) {
  (void)IsInSample;
  Process &P = TheProcess;
  Recording &Now = P.recording();
  // A file that something else has overwritten holds no request.
  if (!P.IsOn || !P.isRecordingProcess() || !Now.File.isSealed())
    return;
  uint32_t Served = __atomic_load_n(&Now.ServedRequest, __ATOMIC_ACQUIRE);
  uint32_t Request = __atomic_load_n(&Now.Record->Request, __ATOMIC_ACQUIRE);
  // Only one of the threads that have seen it acts.
  if (Request == Served ||
      !__atomic_compare_exchange_n(&Now.ServedRequest, &Served, Request, false,
                                   __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
    return;
  constexpr uint32_t CodeMask = (1U << format::RequestCodeBits) - 1;
  Outcome Result = act(P, static_cast<Action>(Request & CodeMask));
  __atomic_store_n(&Now.Record->Answer,
                   (Request & ~CodeMask) | static_cast<uint32_t>(Result),
                   __ATOMIC_RELEASE);
}

} // namespace ppprofiler::rt
