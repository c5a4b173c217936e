// Where the probes arrive, when no fast path has settled their event.

#include "Instance.h"
#include "Prepare.h"
#include "Requests.h"
#include "arch/ProbeEntries.h"
#include "core/LostFile.h"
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
static abi::BlockHeader *idle(Process &P, abi::Slot &Used) {
  uint32_t Epoch = __atomic_load_n(&P.Scratch.Epoch, __ATOMIC_SEQ_CST);
  ScratchBlock &Scratch = scratchBlock(P.Scratch);
  if (isIdle(P)) {
    Local.Position = &Scratch.Position;
    if (Scratch.holds(Used))
      Scratch.leadBack(Used, P.Scratch.Epoch, Epoch);
  }
  return Scratch.Header;
}

static bool entersScope(const abi::Event &What) {
  for (uint32_t I = 0; I < What.StepCount; ++I)
    if (!leaves(stepsOf(What)[I]))
      return true;
  return false;
}

/// Null if the event cannot be recorded.
static Code *readyFor(Process &P, const abi::Event &What) {
  Code *Running = knownCode(P.Known, layoutOf(What));
  Thread *Self = knownThread();
  if (!Running || !Self)
    Self = prepare(P, [&] { return Running = addCode(P, layoutOf(What)); });
  if (!Self)
    return nullptr;
  claimPosition(*Self);
  return Running;
}

static Probe describe(Code &Running, const abi::Event &What,
                      const arch::CallOut &Origin) {
  return {Running, What, Origin.probeAddress(),
          Origin.frameAddress(Running.HasFramePointer)};
}

static abi::BlockHeader *enter(Process &P, const abi::Event &What,
                               void *Context, const arch::CallOut &Origin) {
  auto *Handed = What.Kind == abi::EventKind::DirectEntry
                     ? static_cast<abi::Slot *>(Context)
                     : nullptr;
  if (isIdle(P))
    return idle(P, Handed ? *Handed : **Local.Position);
  abi::BlockHeader *Block = nullptr;
  if (Code *Running = readyFor(P, What))
    Block = P.Mode->enter(*Local.Self, describe(*Running, What, Origin),
                          Handed ? *Handed : **Local.Self->Position,
                          Handed ? 0 : addressOf(Context));
  if (Block)
    return Block;
  if (Thread *Self = knownThread())
    Self->noteLostCall();
  return scratchBlock(P.Scratch).Header;
}

static abi::BlockHeader *step(Process &P, const abi::Event &What,
                              abi::BlockHeader &Block,
                              const arch::CallOut &Origin) {
  bool IsIdle = isIdle(P);
  if (IsIdle && Local.Scratch && Local.Scratch->Header == &Block) {
    idle(P, slotOf(Block, What.Slot));
    return &Block;
  }
  if (!P.IsOn)
    return &Block;
  leaveParent(P);
  // A child that only returns has nothing for a profile.
  if (!knownThread() && (IsIdle || !entersScope(What))) {
    if (Local.Self)
      P.Mode->skip(*Local.Self, What, Block);
    return &Block;
  }
  Code *Running = readyFor(P, What);
  return Running ? P.Mode->step(*Local.Self, describe(*Running, What, Origin),
                                Block)
                 : &Block;
}

static bool recordsFlatCode(const Process &P) {
  return P.IsOn && !Local.SharesCells;
}

/// Flat code counts on while recording is stopped, so only a thread that will
/// never record it is given scratch blocks for good.
static void *enterFlat(Process &P, const abi::Event &What,
                       const abi::Unit &Probes, const arch::CallOut &Origin) {
  Code *Running = recordsFlatCode(P) ? readyFor(P, What) : nullptr;
  if (void *Block = Running ? P.Mode->enterFlat(
                                  *Local.Self, describe(*Running, What, Origin))
                            : nullptr) {
    P.Cells.fillOwn(P, Probes, What.Cell, Block);
    return Block;
  }
  ScratchBlock &Scratch = scratchBlock(P.Scratch);
  if (!Local.IsChanging)
    P.Cells.fillIdle(Probes, What.Cell, Scratch.Header,
                     addressOf(&Scratch) / sizeof(Scratch));
  return Scratch.Header;
}

static void countTarget(Process &P, const abi::Event &What, void *Block,
                        uintptr_t Address, const arch::CallOut &Origin) {
  // Functions are aligned to about this, so the next bits differ the most.
  constexpr uintptr_t Alignment = 16;
  if (!recordsFlatCode(P))
    targetsIn(Block,
              What.FirstCounter)[Address / Alignment % abi::SlotsOfIndirectCall]
        .Address = Address;
  else if (Code *Running = readyFor(P, What))
    P.Mode->countTarget(*Local.Self, describe(*Running, What, Origin), Block,
                        Address);
}

static void *answerGuest(Process &P, const abi::Event &What, void *Context) {
  switch (What.Kind) {
  case abi::EventKind::Request:
    return nullptr;
  case abi::EventKind::Steps:
  case abi::EventKind::NewTarget:
    return Context;
  default:
    return scratchBlock(P.Scratch).Header;
  }
}

extern "C" void *ppprofilerHandle(void *Context, uint64_t Argument,
                                  const uintptr_t *ReturnAddress,
                                  const abi::Event *What,
                                  uintptr_t FramePointer) {
  os::noticeFork();
  Process &P = TheProcess;
  if (Local.Sharers.isCaller(P))
    return answerGuest(P, *What, Context);
  checkFileIsOurs(P);
  arch::CallOut Origin = {ReturnAddress, FramePointer};
  auto *Block = static_cast<abi::BlockHeader *>(Context);
  switch (What->Kind) {
  case abi::EventKind::Entry:
  case abi::EventKind::DirectEntry:
    return enter(P, *What, Context, Origin);
  case abi::EventKind::Steps:
    return step(P, *What, *Block, Origin);
  case abi::EventKind::FlatEntry:
    return enterFlat(P, *What, *static_cast<abi::Unit *>(Context), Origin);
  case abi::EventKind::NewTarget:
    countTarget(P, *What, Context, Argument, Origin);
    return Context;
  case abi::EventKind::Request:
    break;
  }
  return pointerAt<void>(serveRequest(P, *What, Argument, Block));
}

} // namespace ppprofiler::rt
