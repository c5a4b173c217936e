#include "Locator.h"

#include "Intervals.h"
#include "core/Locks.h"
#include "core/OwnCode.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "recorders/profile/flat/FlatPaths.h"
#include "recorders/profile/paths/Context.h"
#include "recorders/profile/paths/RunningBlock.h"
#include "unwind/Walker.h"

#include <initializer_list>

namespace ppprofiler::rt {

/// A deeper stack is cut, so that a sample stays short.
static constexpr unsigned MostFrames = 8192;

struct FlatFrame {
  Code *Running;
  uint32_t Place;
  /// The next frame inwards has no probes.
  bool CallsLibrary;
  /// How many of the ReturnAddresses belong to it and to the frames inside it.
  uint16_t Words;
};

struct StackWalk {
  unwind::Walker Frames;
  /// The innermost first.
  FlatFrame Flat[MostFrames];
};

/// Whether the function at Start is one that an object's probes share.
static bool isStub(const Process &P, uintptr_t Start) {
  uint64_t Before = 0;
  return Start && locate(P, Start).Home &&
         os::readMemory(&Before, Start - sizeof(Before), sizeof(Before)) &&
         Before == abi::StubMark;
}

namespace {

/// A StackWalk takes five pages or more, and many threads walk their stack only
/// a few times. So each hands its own on to the next, until it has shown that
/// it needs one for good.
class WalkLoan {
public:
  explicit WalkLoan(TimeThread &Self) : Self(Self) {}
  WalkLoan(const WalkLoan &) = delete;
  WalkLoan &operator=(const WalkLoan &) = delete;

  ~WalkLoan() {
    constexpr uint32_t MostBorrowedWalks = 16;
    StackWalk *None = nullptr;
    if (Borrowed && (++Self.Sampler.BorrowedWalks > MostBorrowedWalks ||
                     !__atomic_compare_exchange_n(
                         &Self.Times->SpareWalk, &None, Borrowed, false,
                         __ATOMIC_RELEASE, __ATOMIC_RELAXED)))
      Self.Sampler.Walk = Borrowed;
  }

  /// Null if the stack cannot be walked.
  StackWalk *take() {
    PPPROFILER_ASSERT(!Borrowed);
    if (os::isSandboxed())
      return nullptr;
    if (Self.Sampler.Walk)
      return Self.Sampler.Walk;
    Borrowed =
        __atomic_exchange_n(&Self.Times->SpareWalk, nullptr, __ATOMIC_ACQUIRE);
    if (!Borrowed) {
      ProcessLock Lock(Self.process());
      Borrowed = static_cast<StackWalk *>(
          os::mapPages(alignUp(sizeof(StackWalk), os::pageSize())));
    }
    return Borrowed;
  }

private:
  TimeThread &Self;
  StackWalk *Borrowed = nullptr;
};

class Locator {
public:
  explicit Locator(TimeThread &Self)
      : Self(Self), P(Self.process()), Loan(Self) {
    bool WasSampling = Self.IsSampling;
    Self.IsSampling = true;
    Position = currentSpot(Self);
    Self.IsSampling = WasSampling;
  }

  Location sample(const arch::Registers &Interrupted);
  Location caller(const Frame *Told, ReturnAddresses *Returns);

private:
  bool walk(bool IsSample, ReturnAddresses *Returns);
  void addFlat(CodePoint At, uintptr_t Start, bool CallsLibrary,
               uint16_t Words = UINT16_MAX);
  void bridgeCut();
  bool doFramesFit(unsigned From);
  Location inBlock(CodePoint At, const arch::Registers *Now);
  Location atPosition();
  Location inPathCall();
  Location result(ReturnAddresses *Returns = nullptr);

  TimeThread &Self;
  Process &P;
  Spot Position;
  WalkLoan Loan;
  StackWalk *Walk = nullptr;
  /// How many flat frames have been found, and the frame that keeps its path
  /// above them.
  unsigned Depth = 0;
  CodePoint Anchor;
  /// The frames above those could not be found.
  bool IsCut = false;
  /// The last frame that the walk has seen has no probes.
  bool EndsInLibrary = false;
  /// The innermost function, if it has no probes.
  uintptr_t Library = 0;
};

} // namespace

void Locator::addFlat(CodePoint At, uintptr_t Start, bool CallsLibrary,
                      uint16_t Words) {
  Walk->Flat[Depth++] = {At.Running, At.Place, CallsLibrary, Words};
  // Link-time optimisation has inlined it, with its probes.
  if (Code *Host = codeAt(P.Known, Start);
      Host && Host != At.Running && Host->IsFlat && Depth < MostFrames)
    Walk->Flat[Depth++] = {Host, NoPlace, false, Words};
}

/// Goes on to the Anchor or the end of the stack. False if a sample has found
/// the thread in the profiler.
bool Locator::walk(bool IsSample, ReturnAddresses *Returns) {
  // The runtime calls no other code while signals are let through.
  bool MayBeProfiler = IsSample;
  bool CallsLibrary = !IsSample;
  unwind::Frame Each;
  for (unsigned Seen = 0;
       Seen < MostFrames && Depth < MostFrames && Walk->Frames.next(Each);
       ++Seen) {
    if (IsSample && !Seen && Each.Function)
      Library = Each.Function;
    if (Returns)
      Returns->add(Each.ReturnSlot, Walk->Frames.ownStackEnd());
    CodePoint At = P.Labels.find(P, Each.Address, Each.Function);
    if (At.Running && !At.Running->IsFlat) {
      Anchor = At;
      break;
    }
    if (At.Running)
      addFlat(At, Each.Function, CallsLibrary,
              Returns ? Returns->Count : UINT16_MAX);
    else if (MayBeProfiler &&
             (isOwnCode(Each.Address) || isStub(P, Each.Function)))
      return false;
    MayBeProfiler = MayBeProfiler && os::isClockCode(Each.Address);
    EndsInLibrary = CallsLibrary = !At.Running;
  }
  return true;
}

bool Locator::doFramesFit(unsigned From) {
  for (unsigned I = From; I < Depth; ++I) {
    const FlatFrame &Outer = Walk->Flat[I];
    if (!jumpsBetween(Self, {Outer.Running, Outer.Place},
                      Outer.CallsLibrary || !I ? nullptr
                                               : Walk->Flat[I - 1].Running)
             .Fits)
      return false;
  }
  return true;
}

/// Code without tables, such as a JIT's, hides its callers. They are taken up
/// again from a return address further up the stack. One that an earlier call
/// has left there leads nowhere, or to a caller that is now at another call.
void Locator::bridgeCut() {
  constexpr unsigned MostTries = 64;
  unsigned Known = Depth;
  for (unsigned Try = 0; Try < MostTries && Walk->Frames.resumeAfterCut();
       ++Try) {
    walk(/*IsSample=*/false, nullptr);
    // Every real stack begins with the C library's code.
    bool IsWhole = Depth > Known && !Walk->Frames.isCut() && EndsInLibrary;
    if ((Anchor.Running || IsWhole) && doFramesFit(Known))
      return;
    Depth = Known;
    Anchor = {};
  }
  IsCut = true;
}

/// For code that keeps its path, and is not in a call that the position knows.
Location Locator::inBlock(CodePoint At, const arch::Registers *Now) {
  Block *Own = runningBlock(Self, Position, *At.Running, Now);
  if (!Own)
    return {&Position.node()};
  uint32_t Scope = placesOf(P, *At.Running).scopeOf(At.Place);
  Node &In = Own->nodeAround(Scope);
  // A scope that is over within one event is never timed.
  In.IsHot |= In.Subject && !In.TimedCalls && &In != Self.Intervals.Owner;
  // The optimiser may have moved an instruction past the entry or the exit of a
  // timed function, whose time the clock has given to the one that was open.
  if (Node &Owner = ownerOf(Self, Position.node());
      !In.IsHot && In.Subject && &In != &Owner && Owner.Subject)
    return {&Owner};
  return {&In, &In == Own->nodes()[Scope] ? At : CodePoint()};
}

Location Locator::atPosition() {
  Code &Running = *Position.In->Running;
  return {&Position.node(),
          {&Running, placesOf(P, Running).placeOfSlot(Position.Index)}};
}

/// The Anchor has stored the position before its call, and so has any function
/// that it has reached by jumps. Only a call that the code generator has added,
/// such as one of fmod, stores none.
Location Locator::inPathCall() {
  abi::SlotKind Kind = abi::kindOfSlot(Position.info());
  bool IsStored =
      !Anchor.Running || Kind == abi::SlotKind::TailCall ||
      (Position.In->Running == Anchor.Running && Kind == abi::SlotKind::Call);
  return IsStored ? atPosition() : inBlock(Anchor, nullptr);
}

Location Locator::result(ReturnAddresses *Returns) {
  Location Found = IsCut && !Position.node().Subject ? Location{cutRoot(Self)}
                                                     : inPathCall();
  auto Descend = [&](CodePoint At) {
    if (Found.In)
      Found = {flatNode(Self, *Found.In, *At.Running,
                        placesOf(P, *At.Running).scopeOf(At.Place)),
               At};
  };
  auto Tell = [&](unsigned Index) {
    if (Returns && Found.In)
      Returns->reach(Index, Found);
  };
  for (unsigned I = Depth; I-- > 0;) {
    const FlatFrame &Each = Walk->Flat[I];
    Tell(Each.Words);
    Descend({Each.Running, Each.Place});
    if (!I || Walk->Flat[I - 1].Words != Each.Words)
      Tell(Each.Words - 1);
    if (!I && !Each.CallsLibrary)
      return Found;
    Jumps Between =
        jumpsBetween(Self, {Each.Running, Each.Place},
                     Each.CallsLibrary ? nullptr : Walk->Flat[I - 1].Running);
    for (unsigned J = 0; J < Between.Count; ++J)
      Descend(Between.Missing[J]);
  }
  Tell(0);
  Found.Flags = format::TimeInCall;
  Found.Library = Library;
  return Found;
}

Location Locator::sample(const arch::Registers &Interrupted) {
  const Location InProfiler = {nullptr, {}, format::TimeInProfiler};
  uintptr_t Address = Interrupted.ProgramCounter;
  if (isOwnCode(Address))
    return InProfiler;
  CodePoint At = P.Labels.find(P, Address, locate(P, Address).Start);
  if (At.Running && At.Place == abi::PlaceOfProbes)
    return InProfiler;
  if (At.Running && !At.Running->IsFlat)
    return inBlock(At, &Interrupted);
  Walk = Loan.take();
  if (!Walk)
    return result();
  // Unless the walk finds its start, code is named piece by piece.
  constexpr uintptr_t PieceSize = 16;
  Library = alignDown(Address, PieceSize);
  Walk->Frames.begin(Interrupted);
  if (!walk(/*IsSample=*/true, nullptr))
    return InProfiler;
  // The walk ends before a frame that has no tables.
  if (At.Running && !Depth)
    addFlat(At, 0, false);
  if (!Anchor.Running && Walk->Frames.isCut() && P.Known.HasFlatCode)
    bridgeCut();
  return result();
}

Location Locator::caller(const Frame *Told, ReturnAddresses *Returns) {
  Walk = P.Known.HasFlatCode ? Loan.take() : nullptr;
  if (!Walk)
    return result();
  arch::Registers Here;
  arch::captureRegisters(Here);
  Walk->Frames.begin(Here);
  walk(/*IsSample=*/false, Returns);
  // A request may come from code that lies apart from its call, with no label.
  if (Told && Depth && Walk->Flat[0].Running == Told->Running)
    Walk->Flat[0].Place = abi::placeOfSite(Told->Site);
  if (!Anchor.Running && Walk->Frames.isCut())
    bridgeCut();
  return result(Returns);
}

void inheritRunningCounters(TimeThread &Self) {
  Process &P = Self.process();
  WalkLoan Loan(Self);
  StackWalk *Walk = P.Known.HasFlatCode ? Loan.take() : nullptr;
  if (!Walk)
    return;
  arch::Registers Here;
  arch::captureRegisters(Here);
  Walk->Frames.begin(Here);
  unwind::Frame Each;
  for (unsigned Seen = 0; Seen < MostFrames && Walk->Frames.next(Each); ++Seen)
    for (Code *Running : {P.Labels.find(P, Each.Address, Each.Function).Running,
                          codeAt(P.Known, Each.Function)})
      if (Running && Running->IsFlat)
        inheritCounters(Self, *Running);
}

Location locateSample(TimeThread &Self, const arch::Registers &Interrupted) {
  return Locator(Self).sample(Interrupted);
}

Location locateCaller(TimeThread &Self, const Frame *Told,
                      ReturnAddresses *Returns) {
  return Locator(Self).caller(Told, Returns);
}

static void addFunction(const TimeThread &Self, const Function &Subject,
                        SpelledPath &Path) {
  if (Path.Count < SpelledPath::Most)
    Path.Functions[Path.Count++] =
        Subject.isRecordedIn(Self.Generation) ? Subject.Id : 0;
}

static void addScopes(TimeThread &Self, CodePoint At, SpelledPath &Path) {
  const Code &Running = *At.Running;
  for (uint32_t Scope = placesOf(Self.process(), *At.Running).scopeOf(At.Place);
       Scope != NoScope; Scope = Running.Scopes[Scope].Parent)
    if (const Function *Subject = Running.Scopes[Scope].Subject)
      addFunction(Self, *Subject, Path);
}

void spellPath(TimeThread &Self, const arch::Registers *Interrupted,
               SpelledPath &Path) {
  Path.Count = 0;
  WalkLoan Loan(Self);
  StackWalk *Walk = Loan.take();
  if (!Walk)
    return;
  Process &P = Self.process();
  arch::Registers Here;
  if (!Interrupted)
    arch::captureRegisters(Here);
  Walk->Frames.begin(Interrupted ? *Interrupted : Here);
  const Code *Inner = nullptr;
  bool IsAllFlat = true;
  unwind::Frame Each;
  for (unsigned Seen = 0; Seen < MostFrames && Path.Count < SpelledPath::Most &&
                          Walk->Frames.next(Each);
       ++Seen) {
    CodePoint At = P.Labels.find(P, Each.Address, Each.Function);
    if (At.Running && At.Running->IsFlat && Seen) {
      Jumps Between = jumpsBetween(Self, At, Inner);
      for (unsigned I = Between.Count; I-- > 0;)
        addScopes(Self, Between.Missing[I], Path);
    }
    if (At.Running) {
      addScopes(Self, At, Path);
      IsAllFlat &= At.Running->IsFlat;
    }
    Inner = At.Running;
  }
  // The regions of flat code lie above all its frames, as they do in the tree.
  if (IsAllFlat)
    for (Node *Open = Self.Intervals.Owner; Open->Subject; Open = Open->Parent)
      addFunction(Self, *Open->Subject, Path);
  if (Path.Count == SpelledPath::Most)
    Path.Functions[Path.Count - 1] = 0;
  else if (Path.Count && Walk->Frames.isCut())
    Path.Functions[Path.Count++] = 0;
}

} // namespace ppprofiler::rt
