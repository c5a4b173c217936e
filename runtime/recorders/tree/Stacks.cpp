#include "Stacks.h"

#include "core/Locks.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "unwind/Walker.h"

namespace ppprofiler::rt {

/// A deeper stack is cut, so that a sample stays short.
static constexpr unsigned MostFrames = 8192;

struct StackWalk {
  unwind::Walker Frames;
  /// The innermost first.
  Function *Path[MostFrames];
};

static StackWalk *walkOf(TreeThread &Self) {
  if (Self.Sampler.Walk || os::isSandboxed())
    return os::isSandboxed() ? nullptr : Self.Sampler.Walk;
  ProcessLock Lock(Self.process());
  static bool IsPrepared;
  if (!IsPrepared)
    os::prepareToFindCode();
  IsPrepared = true;
  return Self.Sampler.Walk = static_cast<StackWalk *>(
             os::mapPages(alignUp(sizeof(StackWalk), os::pageSize())));
}

Node *untimedChild(TreeThread &Self, Node &Parent, Function &Subject) {
  Node *Reached = childOf(Self, Parent, Subject).Reached;
  if (Reached && !Reached->TimedCalls)
    Reached->IsHot = true;
  return Reached;
}

/// Gives no node unless the innermost function with probes is flat.
static Observation observeFlat(TreeThread &Self, Spot Position,
                               const os::Registers &Innermost) {
  StackWalk *Walk = Self.process().Known.HasFlatCode ? walkOf(Self) : nullptr;
  if (!Walk)
    return {nullptr};
  Walk->Frames.begin(Innermost);
  unsigned Depth = 0;
  Node *Inner = nullptr;
  unwind::Frame Each;
  for (unsigned Seen = 0;
       !Inner && Seen < MostFrames && Walk->Frames.next(Each); ++Seen) {
    const Code *Running = codeAt(Self.process().Known, Each.Function);
    if (Running && !Running->IsFlat) {
      if (!Depth)
        return {nullptr};
      Inner = observe(Self, Position, Each.Address).In;
    } else if (Function *Subject = Running ? Running->ownFunction() : nullptr) {
      // Plain recursion adds nothing to a path after its first step.
      if (Depth < 2 || Walk->Path[Depth - 1] != Subject ||
          Walk->Path[Depth - 2] != Subject)
        Walk->Path[Depth++] = Subject;
    }
  }
  if (!Depth)
    return {nullptr};
  if (!Inner)
    Inner = Walk->Frames.isCut() && !Position.node().Subject ? cutRoot(Self)
                                                             : &Position.node();
  while (Inner && Depth)
    Inner = untimedChild(Self, *Inner, *Walk->Path[--Depth]);
  return {Inner, {}, false, true};
}

Observation observeStack(TreeThread &Self, Spot Position,
                         const os::Registers &Innermost) {
  Observation Flat = observeFlat(Self, Position, Innermost);
  return Flat.In ? Flat : observe(Self, Position, Innermost.ProgramCounter);
}

Observation observeCaller(TreeThread &Self, Spot Position) {
  os::Registers Here;
  arch::captureRegisters(Here);
  Observation Flat = observeFlat(Self, Position, Here);
  return Flat.In ? Flat : observeLibraryCall(Position);
}

} // namespace ppprofiler::rt
