// Where the probes of ABI 2 arrive, when no fast path has settled their event.

#include "Instance.h"
#include "Prepare.h"
#include "Requests.h"
#include "arch/ProbeEntries.h"
#include "os/Memory.h"

namespace ppprofiler::rt {

/// A lost call is dear. A thread that has lost this many stops trying, so that
/// a full file does not slow the program.
static constexpr uint64_t MostLostCalls = 100'000;

/// Whether the thread is to record nothing until recording is started again.
static bool isIdle(const Process &P) {
  if (!P.isCounting())
    return true;
  if (const Thread *Self = knownThread())
    return Self->LostCalls > MostLostCalls;
  return Local.RefusedGeneration &&
         Local.RefusedGeneration == P.recording().Generation;
}

/// Has an idle thread's probes pass Used from now on, if that is a scratch
/// slot.
static abi2::BlockHeader *idle(Process &P, abi2::Slot &Used) {
  uint32_t Epoch = __atomic_load_n(&P.Scratch.Epoch, __ATOMIC_SEQ_CST);
  ScratchBlock &Scratch = scratchBlock(P.Scratch);
  if (isIdle(P)) {
    Local.Position = &Scratch.Position;
    if (Scratch.holds(Used))
      Scratch.leadBack(Used, P.Scratch.Epoch, Epoch);
  }
  return Scratch.Header;
}

static bool entersScope(const abi2::Event &What) {
  for (uint32_t I = 0; I < What.StepCount; ++I)
    if (!leaves(stepsOf(What)[I]))
      return true;
  return false;
}

/// Null if the event cannot be recorded.
static Code *readyFor(Process &P, const abi2::Event &What) {
  Code *Running = knownCode(P.Known, layoutOf(What));
  Thread *Self = knownThread();
  if (!Running || !Self)
    Self = prepare(P, [&] { return Running = addCode(P, layoutOf(What)); });
  if (!Self)
    return nullptr;
  claimPosition(*Self);
  return Running;
}

static Probe describe(Code &Running, const abi2::Event &What,
                      const arch::CallOut &Origin) {
  return {Running, What, Origin.probeAddress(),
          Origin.frameAddress(Running.HasFramePointer)};
}

static abi2::BlockHeader *enter(Process &P, const abi2::Event &What,
                                void *Context, const arch::CallOut &Origin) {
  auto *Handed = What.Kind == abi2::EventKind::DirectEntry
                     ? static_cast<abi2::Slot *>(Context)
                     : nullptr;
  if (isIdle(P))
    return idle(P, Handed ? *Handed : **Local.Position);
  abi2::BlockHeader *Block = nullptr;
  if (Code *Running = readyFor(P, What))
    Block = P.Mode->enter(*Local.Self, describe(*Running, What, Origin),
                          Handed ? *Handed : **Local.Position,
                          Handed ? 0 : addressOf(Context));
  if (Block)
    return Block;
  if (Thread *Self = knownThread())
    Self->noteLostCall();
  return scratchBlock(P.Scratch).Header;
}

static abi2::BlockHeader *step(Process &P, const abi2::Event &What,
                               abi2::BlockHeader &Block,
                               const arch::CallOut &Origin) {
  bool IsIdle = isIdle(P);
  if (IsIdle && Local.Scratch && Local.Scratch->Header == &Block) {
    idle(P, slotOf(Block, What.Number));
    return &Block;
  }
  if (!P.IsOn)
    return &Block;
  leaveParent(P);
  // A child that only returns has nothing for a profile.
  if (!knownThread() && (IsIdle || !entersScope(What))) {
    if (Local.Self)
      P.Mode->skip(*Local.Self, &What, Block);
    return &Block;
  }
  Code *Running = readyFor(P, What);
  return Running ? P.Mode->step(*Local.Self, describe(*Running, What, Origin),
                                Block)
                 : &Block;
}

/// Not once the thread uses an idle table.
static bool recordsFlatCode(const Process &P) {
  return P.IsOn && (!Local.CellShift || (Local.Self && Local.Self->Cells));
}

/// Flat code counts on while recording is stopped, so only a thread that will
/// never record it is given scratch blocks for good.
static void *enterFlat(Process &P, const abi2::Event &What,
                       const abi2::Unit &Probes, const arch::CallOut &Origin) {
  Code *Running = recordsFlatCode(P) ? readyFor(P, What) : nullptr;
  if (void *Block = Running ? P.Mode->enterFlat(
                                  *Local.Self, describe(*Running, What, Origin))
                            : nullptr) {
    P.Cells.fill(Local.Self->Cells, Probes, What.Number, Block);
    return Block;
  }
  ScratchBlock &Scratch = scratchBlock(P.Scratch);
  if (!Local.IsChanging) {
    void **Own = Local.Self ? Local.Self->Cells : nullptr;
    P.Cells.fill(Own ? Own
                     : P.Cells.idleTable(addressOf(&Scratch) / sizeof(Scratch)),
                 Probes, What.Number, Scratch.Header);
  }
  return Scratch.Header;
}

static void countTarget(Process &P, const abi2::Event &What, void *Block,
                        uintptr_t Address, const arch::CallOut &Origin) {
  if (!recordsFlatCode(P))
    targetIn(Block, What.Number, Address).Address = Address;
  else if (Code *Running = readyFor(P, What))
    P.Mode->countTarget(*Local.Self, describe(*Running, What, Origin), Block,
                        Address);
}

extern "C" void *ppprofilerHandle(void *Context, uint64_t Argument,
                                  const uintptr_t *ReturnAddress,
                                  const abi2::Event *What,
                                  uintptr_t FramePointer) {
  os::noticeFork();
  Process &P = TheProcess;
  arch::CallOut Origin = {ReturnAddress, FramePointer};
  auto *Block = static_cast<abi2::BlockHeader *>(Context);
  switch (What->Kind) {
  case abi2::EventKind::Entry:
  case abi2::EventKind::DirectEntry:
    return enter(P, *What, Context, Origin);
  case abi2::EventKind::Steps:
    return step(P, *What, *Block, Origin);
  case abi2::EventKind::FlatEntry:
    return enterFlat(P, *What, *static_cast<abi2::Unit *>(Context), Origin);
  case abi2::EventKind::NewTarget:
    countTarget(P, *What, Context, Argument, Origin);
    return Context;
  case abi2::EventKind::Request:
    break;
  }
  return pointerAt<void>(
      serveRequest(P, requestOf(*What), Argument, What, Block));
}

} // namespace ppprofiler::rt
