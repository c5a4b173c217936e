#include "Profile.h"

#include "Sampler.h"
#include "Timing.h"
#include "process/Locks.h"

namespace ppprofiler::rt {

/// The token of a timed call is its Edge, with this and the caller's KeepFrame.
static constexpr abi::Token Timed = INT64_MIN;

static Node &ownNode(Thread &Self, Node &Any) {
  if (Node *Known = findAdopted(Self, Any))
    return *Known;
  Uninterrupted Guard;
  return Guard ? adopt(Self, Any) : Self.Tree.Root;
}

Node &currentNode(Thread &Self) {
  return ownNode(Self, Self.Tree.nodeOf(Local.Slots.Current));
}

void checkpointProfile(Thread &Self) {
  Accounting Scope;
  Node &Context = currentNode(Self);
  account(Self, Context);
  setOwner(Self, Context);
}

static void *allocateTable(size_t Size) {
  ProcessLock Lock;
  recording().TreeBytes += Size;
  return recording().ProbeTables.allocate(Size, OnFork::Wipe);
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

namespace {

/// One entry. Its slower parts are charged to no function.
class Entry {
public:
  Entry(Thread &Self, const Site &Probe)
      : Self(Self), Probe(Probe), Before(Local.Slots.Current),
        Caller(currentNode(Self)) {}

  Tokens run() {
    Edge *Taken = findEdge(Self, Caller, Probe);
    if (!Taken)
      change([&] { Taken = addEdge(Self, Caller, Probe); });
    if (!Taken) {
      noteLoss(format::LossCalls);
      return {0, 0};
    }
    // A region opens even while recording is stopped, to match its end.
    if (!TheProcess.StoppedAtNs)
      increment(*Taken->Calls);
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

  abi::Token tokenAfter(const Edge &Taken) const {
    return Self.Tree.tokenOf(*Taken.Callee) |
           (Taken.Recurses ? 0 : abi::KeepFrame);
  }

  Tokens enterTimed(const Edge &Taken) {
    beginTimedCall(Self, Taken, Now);
    Local.Slots.Current = tokenAfter(Taken);
    return {Timed | static_cast<abi::Token>(addressOf(&Taken)) |
                (Before & abi::KeepFrame),
            Local.Slots.Current};
  }

  Tokens enterHot(const Edge &Taken) {
    markHot(Taken);
    bool IsRegion = Probe.Steps[0]->isRegion();
    bool Stays = Probe.OpenCount == 0 || (Probe.Flags & abi::SiteCountsOnly);
    abi::Token Next = Stays ? Before : tokenAfter(Taken);
    // Many paths are taken only once or twice, and are not worth an entry.
    constexpr uint64_t CallsBeforeEntry = 4;
    if (!IsRegion && *Taken.Calls >= CallsBeforeEntry &&
        (!Self.Tree.Hot.isFull() || hasRoomForTables()) &&
        !Self.Tree.LacksTable)
      change([&] {
        Self.Tree.LacksTable = !Self.Tree.Hot.insert(
            {Before + Probe.key(), Next, Taken.Calls, 0}, allocateTable);
        Self.Tree.Hot.activate(Local.Slots);
      });
    if (!Self.Sampler.HasTried && Probe.OpenCount > 0)
      change([&] { startSampling(Self); });
    Local.Slots.Current = Next;
    return {Before, Next};
  }

  Thread &Self;
  const Site &Probe;
  abi::Token Before;
  Node &Caller;
  uint64_t Now = 0;
};

} // namespace

Tokens enterProfiled(Thread &Self, const Site &Probe) {
  Accounting Scope;
  return Entry(Self, Probe).run();
}

static bool isRegion(const Node &N) {
  return N.Subject && N.Subject->isRegion();
}

void exitProfiled(abi::Token Token) {
  const Edge &Taken = *pointerAt<Edge>(Token & ~(Timed | abi::KeepFrame));
  Node &Caller = Taken.caller();
  if (Thread *Self = knownThread()) {
    Accounting Scope;
    Node &Callee = ownNode(*Self, *Taken.Callee);
    Node &Innermost = Self->Tree.nodeOf(Local.Slots.Current);
    bool EndsRegion = isRegion(Innermost) && Innermost.Home == Self;
    uint64_t Now = accountEvent(*Self, EndsRegion ? Innermost : Callee);
    if (&Callee == Taken.Callee)
      finishTimedCall(*Self, Callee, Taken.Recurses, Now);
    setOwner(*Self, ownNode(*Self, Caller));
  }
  Local.Slots.Current = Caller.Parent
                            ? static_cast<abi::Token>(addressOf(&Caller)) |
                                  (Token & abi::KeepFrame)
                            : OutsideAllRows;
}

abi::Token endProfiledRegion(Thread &Self) {
  Accounting Scope;
  Node &Region = currentNode(Self);
  if (isRegion(Region)) {
    finishTimedCall(Self, Region, false, accountEvent(Self, Region));
    Node &Around = *Region.Parent;
    setOwner(Self, Around);
    bool Keeps = Around.Subject && !Around.IsRecursive && !Around.IsOverflow;
    Local.Slots.Current =
        Self.Tree.tokenOf(Around) | (Keeps ? abi::KeepFrame : 0);
  }
  return Local.Slots.Current;
}

} // namespace ppprofiler::rt
