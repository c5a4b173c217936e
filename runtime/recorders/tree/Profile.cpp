#include "Profile.h"

#include "Sampler.h"
#include "Timing.h"
#include "arch/Processor.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

/// The token of a timed call is its Edge, with this bit set.
static constexpr abi::Token Timed = INT64_MIN;
/// An edge that is taken only a few times is not worth a place in the table.
static constexpr uint64_t CallsBeforeTransition = 16;

static Node &ownNode(TreeThread &Self, Node &Any) {
  if (Node *Known = findAdopted(Self, Any))
    return *Known;
  Uninterrupted Guard;
  return Guard ? adopt(Self, Any) : Self.Tree.Root;
}

Node &currentNode(TreeThread &Self) {
  return ownNode(Self, ProbeTable::nodeAt(Local.Current));
}

void checkpointProfile(TreeThread &Self) {
  Accounting Scope;
  Node &Context = currentNode(Self);
  account(Self, Context);
  setOwner(Self, Context);
}

/// The rows of one site start and end together, so none of them can be timed
/// if the innermost is not.
static void markHot(const Edge &Taken) {
  Node *Opened = Taken.Callee;
  for (uint32_t I = 0; I < Taken.site().OpenCount && Opened->Subject; ++I) {
    Opened->IsHot = true;
    Opened = Opened->Parent;
  }
}

static abi::Token tokenAfter(const Edge &Taken) {
  return Taken.Callee->Position | (Taken.Recurses ? 0 : abi::KeepFrame);
}

/// For a node that becomes current again.
static abi::Token tokenOf(const Node &N) {
  bool Keeps = N.Subject && !N.IsRecursive && !N.IsOverflow;
  return N.Position | (Keeps ? abi::KeepFrame : 0);
}

namespace {

/// One entry. Its slower parts are charged to no function.
class Entry {
public:
  Entry(TreeThread &Self, const Site &Probe)
      : Self(Self), Probe(Probe), Caller(currentNode(Self)),
        Before(Caller.Position | (Local.Current & abi::KeepFrame)) {}

  EntryContexts run() {
    Edge *Taken = findEdge(Self, Caller, Probe);
    if (!Taken)
      change([&] { Taken = addEdge(Self, Caller, Probe); });
    if (!Taken) {
      Self.recording().noteLoss(format::LossCalls);
      return {0, 0};
    }
    // A region opens even while recording is stopped, to match its end.
    if (!Self.process().Clock.isStopped())
      arch::increment(*Taken->Calls);
    if (Probe.OpenCount > 0 && !Taken->Callee->IsHot &&
        !shouldStopTiming(Self, *Taken, time()))
      return enterTimed(*Taken);
    return enterHot(*Taken);
  }

private:
  uint64_t time() {
    if (!Now)
      Now = accountEvent(Self, Caller);
    return Now;
  }

  template <typename Action> void change(Action Make) {
    time();
    {
      Uninterrupted Guard;
      if (Guard)
        Make();
    }
    Now = accountOverhead(Self);
  }

  EntryContexts enterTimed(const Edge &Taken) {
    beginTimedCall(Self, Taken, Now);
    Local.Current = tokenAfter(Taken);
    return {Timed | static_cast<abi::Token>(addressOf(&Taken)), Local.Current};
  }

  EntryContexts enterHot(const Edge &Taken) {
    markHot(Taken);
    // No sample could find this leaf.
    if (Probe.OpenCount && (Probe.Flags & abi::SiteCountsOnly) &&
        !Probe.Code.Size)
      Self.recording().noteLoss(format::LossSamples);
    abi::Token Next = Probe.OpenCount ? tokenAfter(Taken) : Before;
    if (Probe.Origin && *Taken.Calls >= CallsBeforeTransition) {
      addTransition(Before, Taken, Next);
      // The functions that were running at a fork keep their old tokens.
      if (Self.ForkedFrom &&
          ProbeTable::nodeAt(Local.Current).Home->Generation != Self.Generation)
        addTransition(Local.Current, Taken, Next);
    }
    if (!Self.Sampler.HasTried && Probe.OpenCount > 0)
      change([&] { startSampling(Self); });
    // Before is this thread's own token, which the current one may not be.
    Local.Current = Probe.Flags & abi::SiteCountsOnly ? Before : Next;
    return {Before, Next};
  }

  void addTransition(abi::Token From, const Edge &Taken, abi::Token Next) {
    auto Place = [&] {
      return ProbeTable::find(From, *Probe.Origin)
                 ? nullptr
                 : ProbeTable::freePlace(From, *Probe.Origin);
    };
    if (Place())
      change([&] {
        if (abi::Transition *Free = Place())
          *Free = {Probe.Origin, Next, Taken.Calls, 0};
      });
  }

  TreeThread &Self;
  const Site &Probe;
  Node &Caller;
  abi::Token Before;
  uint64_t Now = 0;
};

} // namespace

EntryContexts enterProfiled(TreeThread &Self, const Site &Probe) {
  // What an inline probe does, but only in the thread's own table.
  abi::Token Before = Local.Current;
  if (Self.Shared->NodesMigrate && Probe.Origin &&
      ProbeTable::nodeAt(Before).Home == &Self) {
    if (const abi::Transition *Hit = ProbeTable::find(Before, *Probe.Origin)) {
      arch::increment(*Hit->Calls);
      if (!(Probe.Flags & abi::SiteCountsOnly))
        Local.Current = Hit->Next;
      return {Before, Hit->Next};
    }
  }
  Accounting Scope;
  return Entry(Self, Probe).run();
}

static bool isRegion(const Node &N) {
  return N.Subject && N.Subject->isRegion();
}

void exitProfiled(abi::Token Token) {
  const Edge &Taken = *pointerAt<Edge>(Token & ~Timed);
  Node &Caller = Taken.caller();
  if (TreeThread *Self = knownThread<TreeThread>()) {
    Accounting Scope;
    Node &Callee = ownNode(*Self, *Taken.Callee);
    Node &Innermost = ProbeTable::nodeAt(Local.Current);
    bool EndsRegion = isRegion(Innermost) && Innermost.Home == Self;
    uint64_t Now = accountEvent(*Self, EndsRegion ? Innermost : Callee);
    if (&Callee == Taken.Callee)
      finishTimedCall(*Self, Callee, Taken.Recurses, Now);
    setOwner(*Self, ownNode(*Self, Caller));
  }
  Local.Current = tokenOf(Caller);
}

abi::Token endProfiledRegion(TreeThread &Self) {
  Accounting Scope;
  Node &Region = currentNode(Self);
  if (isRegion(Region)) {
    finishTimedCall(Self, Region, false, accountEvent(Self, Region));
    Node &Around = *Region.Parent;
    setOwner(Self, Around);
    Local.Current = tokenOf(Around);
  }
  return Local.Current;
}

} // namespace ppprofiler::rt
