#include "FlatPaths.h"

namespace ppprofiler::rt {

Node *flatNode(FlatThread &Self, Node &Caller, const Code &Running,
               uint32_t Scope) {
  PPPROFILER_ASSERT(Running.IsFlat && Scope < Running.ScopeCount);
  Node *Inner = &Caller;
  // Outermost first, without recursing, as the stack may be small.
  for (uint32_t Reached = NoScope; Reached != Scope;) {
    uint32_t Next = Scope;
    while (Running.Scopes[Next].Parent != Reached)
      Next = Running.Scopes[Next].Parent;
    Reached = Next;
    if (!Running.Scopes[Next].Subject)
      continue;
    Inner = childOf(Self, *Inner, *Running.Scopes[Next].Subject).Reached;
    if (!Inner)
      return nullptr;
    Inner->IsHot |= !Inner->TimedCalls;
  }
  return Inner;
}

namespace {

/// Looks for the ways from a call to one callee, through tail calls alone.
class JumpSearch {
public:
  JumpSearch(FlatThread &Self, const Code *Wanted)
      : Self(Self), Wanted(Wanted) {}

  /// Whether the call itself may go to the callee.
  bool isDirect(Code &Caller, const CallSite &Call) {
    if (Wanted && (Call.Flags & abi::SiteIndirect))
      if (const FlatBlock *Own = Self.FlatBlocks.find({&Caller});
          Own && Self.Targets.find({Own->End, Call.Slot, Wanted->Start}))
        return true;
    bool IsFound = false;
    forEachCallee(Caller, Call,
                  [&](const Code *Each) { IsFound |= Each == Wanted; });
    return IsFound;
  }

  /// Counts the ways that begin with a callee of that call.
  void follow(Code &Caller, const CallSite &Call) {
    forEachCallee(Caller, Call, [&](Code *Callee) {
      if (Callee && Way.Count < Jumps::Most)
        followJumpsOf(*Callee);
    });
  }

  Jumps result() {
    if (Ways == 1 && StepsLeft)
      return First;
    // It is known where they begin, but not from which call they go on.
    First.Missing[0].Place = NoPlace;
    First.Count = Ways && BeginAlike && StepsLeft;
    First.Fits = Ways || !StepsLeft;
    return First;
  }

private:
  /// Null stands for code without probes.
  template <typename Visitor>
  void forEachCallee(Code &Caller, const CallSite &Call, Visitor Visit) {
    const Catalog &Known = Self.process().Known;
    if (!(Call.Flags & abi::SiteIndirect))
      return Visit(flatCodeOf(Known, Call.Callee));
    const FlatBlock *Own = Self.FlatBlocks.find({&Caller});
    for (const TargetEdge *Each = Own ? Own->NewestTarget : nullptr;
         Each && takeStep(); Each = Each->Older)
      if (Each->FirstCounter == Call.Slot) {
        Code *Callee = codeAt(Known, Each->Address);
        Visit(Callee && Callee->IsFlat ? Callee : nullptr);
      }
  }

  void followJumpsOf(Code &Callee) {
    for (unsigned I = 0; I < Way.Count; ++I)
      if (Way.Missing[I].Running == &Callee)
        return;
    const CodePlaces &Places = placesOf(Self.process(), Callee);
    for (uint32_t I = 0; I < Places.SiteCount && takeStep(); ++I) {
      const CallSite &Call = Places.Sites[I];
      if (!(Call.Flags & abi::SiteMayJump))
        continue;
      Way.Missing[Way.Count++] = {&Callee, abi::placeOfSite(I)};
      if (!isDirect(Callee, Call))
        follow(Callee, Call);
      else if (Ways++)
        BeginAlike &= First.Missing[0].Running == Way.Missing[0].Running;
      else
        copyBytes(&First, &Way, sizeof(Way));
      --Way.Count;
    }
  }

  bool takeStep() {
    StepsLeft -= StepsLeft != 0;
    return StepsLeft != 0;
  }

  FlatThread &Self;
  const Code *Wanted;
  /// So that a sample stays short.
  unsigned StepsLeft = 2000;
  unsigned Ways = 0;
  bool BeginAlike = true;
  Jumps Way;
  Jumps First;
};

} // namespace

Jumps jumpsBetween(FlatThread &Self, CodePoint Caller, const Code *Callee) {
  const CallSite *Call =
      placesOf(Self.process(), *Caller.Running).siteAt(Caller.Place);
  JumpSearch Search(Self, Callee);
  if (!Call || Search.isDirect(*Caller.Running, *Call))
    return {};
  Search.follow(*Caller.Running, *Call);
  return Search.result();
}

} // namespace ppprofiler::rt
