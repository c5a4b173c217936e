// Turns probes into properly nested events, for a Sink to write.

#ifndef PPPROFILER_RECORDERS_STREAM_EVENTSTREAM_H
#define PPPROFILER_RECORDERS_STREAM_EVENTSTREAM_H

#include "CallStack.h"

namespace ppprofiler::rt {

/// A signal handler may run between any two steps here. Its calls are balanced,
/// and the order of the stores keeps them above the interrupted ones.
///
/// Sink has: Writer, its subclass of StreamThread; ticks(Writer); enter(Writer,
/// Depth, Ticks, FrameAddress), for the call at that index of the stack;
/// exit(Writer, Depth, Ticks); and settle(OpenCall), which says whether an
/// entry was written and no exit.
template <typename Sink> class EventStream : public Recorder {
public:
  using Writer = typename Sink::Writer;

  EntryContexts enter(Thread &Any, const Site &Probe,
                      uintptr_t FrameAddress) override {
    Writer &Self = own(Any);
    CallStack &Stack = Self.Stack;
    abi::Token Before = Local.Current;
    endSkippedCalls(Self);
    uint32_t Base = Stack.Depth;
    if (Base + Probe.StepCount > Stack.Capacity &&
        !growCallStack(Self, Probe.StepCount)) {
      Self.recording().noteLoss(format::LossCalls);
      return {0, 0};
    }
    bool Jumps = (Probe.Flags & abi::SiteMayJump) &&
                 mayRecurse(Stack, Base, Probe.Steps[0]);
    abi::Token Next =
        tokenOfDepth(Base + Probe.OpenCount) | (Jumps ? 0 : abi::KeepFrame);
    uint64_t Ticks = Stack.LastTicks = Sink::ticks(Self);
    if (Probe.StepCount == 1) {
      Local.Current = Next;
      push(Self, Base, Probe.Steps[0], Ticks, FrameAddress);
    } else {
      takeSteps(Self, Probe, Ticks, FrameAddress);
      Local.Current = Probe.OpenCount ? Next : Before;
    }
    return {exitToken(Base, Before), Next};
  }

  void exit(abi::Token Token) override {
    if (auto *Self = knownThread<Writer>()) {
      endSkippedCalls(*Self);
      popTo(*Self, depthOfExitToken(Token),
            Self->Stack.LastTicks = Sink::ticks(*Self));
    }
    signalFence();
    Local.Current = tokenAfterExit(Token);
  }

  abi::Token endRegion(Thread &Any) override {
    Writer &Self = own(Any);
    endSkippedCalls(Self);
    uint32_t Depth = Self.Stack.Depth;
    const Function *Innermost =
        Depth ? Self.Stack.Calls[Depth - 1].Subject : nullptr;
    if (Innermost && Innermost->isRegion()) {
      popTo(Self, Depth - 1, Self.Stack.LastTicks = Sink::ticks(Self));
      Local.Current = tokenOfDepth(Depth - 1) | abi::KeepFrame;
    }
    return Local.Current;
  }

  /// Notes that the open calls are still running.
  void checkpoint(Thread &Any) override {
    Writer &Self = own(Any);
    endSkippedCalls(Self);
    Self.Stack.LastTicks = Sink::ticks(Self);
  }

  void beginThread(Thread &Self) override {
    // A forked child goes on inside the calls that its parent had open.
    if (!Self.ForkedFrom)
      Local.Current = tokenOfDepth(0);
  }

  void endThread(Thread &Any) override {
    Writer &Self = own(Any);
    checkpoint(Self);
    popTo(Self, 0, Self.Stack.LastTicks);
    Local.Current = tokenOfDepth(0);
  }

protected:
  ~EventStream() = default;

  static Writer &own(Thread &Any) { return static_cast<Writer &>(Any); }

private:
  static void endSkippedCalls(Writer &Self) {
    uint32_t Depth = depthOfToken(Local.Current);
    if (__builtin_expect(Depth < Self.Stack.Depth, false))
      popSkipped(Self, Depth);
  }

  static void popSkipped(Writer &Self, uint32_t Depth) {
    for (uint32_t Top = Self.Stack.Depth; Top > Depth; --Top) {
      // A handler may have jumped out of the middle of its entry or exit.
      if (Sink::settle(Self.Stack.Calls[Top - 1]))
        popTo(Self, Top - 1, Self.Stack.LastTicks);
      Self.Stack.Depth = Top - 1;
    }
  }

  static void push(Writer &Self, uint32_t Depth, const Function *Subject,
                   uint64_t Ticks, uintptr_t FrameAddress) {
    signalFence();
    Self.Stack.Depth = Depth + 1;
    signalFence();
    Self.Stack.Calls[Depth].Subject = Subject;
    Sink::enter(Self, Depth, Ticks, FrameAddress);
  }

  static void popTo(Writer &Self, uint32_t Depth, uint64_t Ticks) {
    for (uint32_t Top = Self.Stack.Depth; Top > Depth;) {
      Sink::exit(Self, --Top, Ticks);
      signalFence();
      Self.Stack.Depth = Top;
    }
  }

  static void takeSteps(Writer &Self, const Site &Probe, uint64_t Ticks,
                        uintptr_t FrameAddress) {
    Local.Current = tokenOfDepth(Self.Stack.Depth + Probe.StepCount);
    for (uint32_t I = 0; I < Probe.StepCount; ++I) {
      if (Probe.Steps[I])
        push(Self, Self.Stack.Depth, Probe.Steps[I], Ticks, FrameAddress);
      else
        popTo(Self, Self.Stack.Depth - 1, Ticks);
    }
  }
};

} // namespace ppprofiler::rt

#endif
