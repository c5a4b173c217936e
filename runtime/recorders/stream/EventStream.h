// Turns probes into properly nested events, for a Sink to write.

#ifndef PPPROFILER_RECORDERS_STREAM_EVENTSTREAM_H
#define PPPROFILER_RECORDERS_STREAM_EVENTSTREAM_H

#include "CallStack.h"

namespace ppprofiler::rt {

/// A signal handler may run between any two steps here. Its calls are balanced,
/// and the order of the stores keeps them above the interrupted ones.
///
/// Sink has: Writer, its subclass of StreamThread; ticks(Writer);
/// canName(Function); enter(Writer, Depth, Ticks, FrameAddress), for the call
/// at that index of the stack; exit(Writer, Depth, Ticks); and
/// settle(OpenCall), which says whether an entry was written and no exit.
template <typename Sink> class EventStream : public Recorder {
public:
  using Writer = typename Sink::Writer;

  abi::BlockHeader *enter(Thread &Any, const Probe &Seen, abi::Slot &From,
                          uintptr_t) override {
    Writer &Self = own(Any);
    endSkippedCalls(Self, depthOf(From));
    uint32_t Base = Self.Stack.Depth;
    abi::BlockHeader *Block =
        blockOnTop(Self, Seen.Running, Seen.What.StepCount);
    if (!Block)
      return nullptr;
    const Function *Own = Seen.Running.Scopes[0].Subject;
    *Self.Position = &slotOf(*Block, 0);
    takeSteps(Self, Seen, Base);
    Block->KeepsFrame =
        Seen.Running.MayJump && Own && !mayRecurse(Self.Stack, Base, Own);
    return Block;
  }

  abi::BlockHeader *step(Thread &Any, const Probe &Seen,
                         abi::BlockHeader &Block) override {
    Writer &Self = own(Any);
    uint32_t Base = depthOf(Block);
    // Such a function began on another stack, or while recording was stopped.
    // Its exit is not seen, so what it enters must end at once.
    bool IsOnStack = Base <= Self.Stack.Depth;
    if (IsOnStack)
      returnTo(Self, Block, Seen.What.From);
    else
      Base = Self.Stack.Depth;
    if (!growCallStack(Self, Seen.What.StepCount))
      Self.noteLostCall();
    else
      takeSteps(Self, Seen, Base);
    if (!IsOnStack || (Seen.What.Flags & abi::EventEnds))
      popTo(Self, Base, Self.Stack.LastTicks);
    return &Block;
  }

  void skip(Thread &Parents, const abi::Event &What,
            abi::BlockHeader &Block) override {
    CallStack &Stack = own(Parents).Stack;
    uint32_t Base = depthOf(Block);
    uint32_t Left = What.Flags & abi::EventEnds
                        ? 0
                        : scopeOfStep(stepsOf(What)[What.StepCount - 1]);
    while (Stack.Depth > Base &&
           (top(Stack).Base > Base || top(Stack).Scope >= Left))
      --Stack.Depth;
  }

  abi::BlockHeader *beginRegion(Thread &Any, Frame Where,
                                Function &Region) override {
    Writer &Self = own(Any);
    abi::BlockHeader *Block = resume(Self, Where);
    if (!Block && Where.Block)
      return nullptr;
    CallStack &Stack = Self.Stack;
    if (!growCallStack(Self, 1)) {
      Self.noteLostCall();
      return Block;
    }
    uint32_t Base = Block ? depthOf(*Block) : Stack.Depth ? top(Stack).Base : 0;
    uint32_t Scope = Block ? Where.Scope : Stack.Depth ? top(Stack).Scope : 0;
    push(Self, Region, min(Base, Stack.Depth), Scope,
         Stack.LastTicks = Sink::ticks(Self), 0);
    return Block;
  }

  abi::BlockHeader *endRegion(Thread &Any, Frame Where) override {
    Writer &Self = own(Any);
    uint32_t Base =
        Where.Block ? depthOf(*Where.Block) : depthOf(**Self.Position);
    if (Base == UnknownDepth)
      return nullptr;
    if (Where.Block)
      returnTo(Self, *Where.Block, Where.Scope);
    else
      endSkippedCalls(Self, Base);
    CallStack &Stack = Self.Stack;
    if (Stack.Depth && top(Stack).Subject && top(Stack).Subject->isRegion() &&
        (!Where.Block || top(Stack).Base == Base || Base > Stack.Depth))
      popTo(Self, Stack.Depth - 1, Stack.LastTicks = Sink::ticks(Self));
    return nullptr;
  }

  abi::BlockHeader *resume(Thread &Any, Frame Where) override {
    Writer &Self = own(Any);
    if (!Where.Block) {
      endSkippedCalls(Self, depthOf(**Self.Position));
      return nullptr;
    }
    abi::BlockHeader *Block = Where.Block;
    if (depthOf(*Block) == UnknownDepth)
      Block = Self.process().Clock.isStopped()
                  ? nullptr
                  : blockOnTop(Self, *Where.Running, 0);
    if (!Block)
      return nullptr;
    returnTo(Self, *Block, Where.Scope);
    if (Where.Scope == 0 && !Where.Running->Scopes[0].Subject)
      endCalleeOfRowless(Self, depthOf(*Block));
    return Block;
  }

  /// Notes that the open calls are still running.
  void checkpoint(Thread &Any) override {
    Writer &Self = own(Any);
    endSkippedCalls(Self, depthOf(**Self.Position));
    Self.Stack.LastTicks = Sink::ticks(Self);
  }

  bool beginThread(Thread &Self) override {
    // A forked child goes on inside the calls that its parent had open.
    if (!Self.ForkedFrom)
      *Self.Position = NoPosition;
    return true;
  }

  void endThread(Thread &Any) override {
    Writer &Self = own(Any);
    checkpoint(Self);
    popTo(Self, 0, Self.Stack.LastTicks);
  }

protected:
  ~EventStream() = default;

  static Writer &own(Thread &Any) { return static_cast<Writer &>(Any); }

private:
  static OpenCall &top(CallStack &Stack) {
    return Stack.Calls[Stack.Depth - 1];
  }

  static void popSkipped(Writer &Self) {
    uint32_t Below = Self.Stack.Depth - 1;
    // A handler may have jumped out of the middle of its entry or exit.
    if (Sink::settle(Self.Stack.Calls[Below]))
      popTo(Self, Below, Self.Stack.LastTicks);
    Self.Stack.Depth = Below;
  }

  /// Ends the calls of the functions that began deeper than Base.
  static void endSkippedCalls(Writer &Self, uint32_t Base) {
    while (Self.Stack.Depth && top(Self.Stack).Base > Base)
      popSkipped(Self);
  }

  /// Ends whatever is open inside that scope of the block's function.
  static void returnTo(Writer &Self, abi::BlockHeader &Block, uint32_t Scope) {
    uint32_t Base = depthOf(Block);
    CallStack &Stack = Self.Stack;
    while (Stack.Depth > Base &&
           (top(Stack).Base > Base || top(Stack).Scope > Scope))
      popSkipped(Self);
    *Self.Position = &slotOf(Block, 0);
  }

  /// A function with no row has the same Base as its callee, unless it has
  /// begun a region.
  static void endCalleeOfRowless(Writer &Self, uint32_t Base) {
    CallStack &Stack = Self.Stack;
    if (Stack.Depth <= Base ||
        (Stack.Calls[Base].Subject && Stack.Calls[Base].Subject->isRegion()))
      return;
    while (Stack.Depth > Base)
      popSkipped(Self);
  }

  static void push(Writer &Self, Function &Subject, uint32_t Base,
                   uint32_t Scope, uint64_t Ticks, uintptr_t FrameAddress) {
    if (!ensureRecorded(Self, Subject) || !Sink::canName(Subject)) {
      Self.noteLostCall();
      return;
    }
    uint32_t Depth = Self.Stack.Depth;
    // A handler that comes before the next store leaves its own Base here, and
    // its own position, at which no later handler ends this call.
    Self.Stack.Calls[Depth].Base = Base;
    signalFence();
    Self.Stack.Depth = Depth + 1;
    signalFence();
    OpenCall &Call = Self.Stack.Calls[Depth];
    Call.Base = Base;
    Call.Scope = Scope;
    Call.Subject = &Subject;
    Sink::enter(Self, Depth, Ticks, FrameAddress);
  }

  static void popTo(Writer &Self, uint32_t Depth, uint64_t Ticks) {
    for (uint32_t Top = Self.Stack.Depth; Top > Depth;) {
      Sink::exit(Self, --Top, Ticks);
      signalFence();
      Self.Stack.Depth = Top;
    }
  }

  /// An inner scope has a greater number, and a region that of its scope.
  static void takeSteps(Writer &Self, const Probe &Seen, uint32_t Base) {
    CallStack &Stack = Self.Stack;
    uint64_t Ticks = Stack.LastTicks = Sink::ticks(Self);
    for (uint32_t I = 0; I < Seen.What.StepCount; ++I) {
      abi::Step Each = stepsOf(Seen.What)[I];
      uint32_t Scope = scopeOfStep(Each);
      if (leaves(Each)) {
        while (Stack.Depth > Base && top(Stack).Scope >= Scope)
          popTo(Self, Stack.Depth - 1, Ticks);
      } else if (!Self.process().Clock.isStopped()) {
        push(Self, *Seen.Running.Scopes[Scope].Subject, Base, Scope, Ticks,
             Seen.FrameAddress);
      }
    }
  }
};

} // namespace ppprofiler::rt

#endif
