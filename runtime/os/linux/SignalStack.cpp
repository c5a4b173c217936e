#include "SignalStack.h"

#include "Internal.h"
#include "SignalActions.h"
#include "Syscall.h"
#include "os/LoadedCode.h"
#include "os/Memory.h"
#include "os/SampleSource.h"

#include <sys/mman.h>

/// Null in a static program that does not use it.
extern "C" __attribute__((weak, visibility("default"))) void
fortifiedLongjmp() asm("__longjmp_chk");

namespace ppprofiler::rt::os {

/// Far more than a sample needs, for handlers with SA_ONSTACK that cannot be
/// moved. Only the pages that are used take memory.
static constexpr size_t OurSize = Megabyte / 4;
/// SS_AUTODISARM, which glibc's headers lack.
static constexpr int DisarmsItself = 1U << 31;
static constexpr stack_t NoStack = {nullptr, SS_DISABLE, 0};

static __thread char *Ours __attribute__((tls_model("initial-exec")));
/// The program's, if it may be kept from the kernel. Its size is zero
/// otherwise.
static __thread stack_t Asked __attribute__((tls_model("initial-exec")));
static bool (*AreJumpsUnchecked)();
/// Through the global offset table, it would make GNU ld send the program's own
/// calls that way too, where they cannot be hooked.
static void (*const volatile FortifiedLongjmp)() = fortifiedLongjmp;

static stack_t ourStack() { return {Ours, 0, OurSize}; }

static bool holds(const stack_t &Stack, uintptr_t StackPointer) {
  return StackPointer - addressOf(Stack.ss_sp) - 1 < Stack.ss_size;
}

static bool isAsked(const stack_t &Stack) {
  return Asked.ss_size && Stack.ss_sp == Asked.ss_sp &&
         Stack.ss_size == Asked.ss_size;
}

char *adoptSignalStack(char *Spare) {
  if (!Ours)
    Ours = Spare;
  if (Ours)
    return Ours;
  auto *Guard = static_cast<char *>(mapPages(OurSize + pageSize()));
  if (!Guard)
    return nullptr;
  trySys(SYS_mprotect, Guard, pageSize(), PROT_NONE);
  return Ours = Guard + pageSize();
}

static stack_t currentSignalStack() {
  stack_t Current = NoStack;
  sys(SYS_sigaltstack, 0, &Current);
  return Current;
}

static void replace(const stack_t &Current, const stack_t &New) {
  if (Current.ss_flags & SS_ONSTACK)
    ppprofilerSigaltstackFromNowhere(&New);
  else
    sys(SYS_sigaltstack, &New, 0);
}

/// A sample may also come while one of the program's handlers runs there.
static bool hasRoomForSample(const stack_t &Stack) {
  constexpr size_t Slack = 512;
  size_t Frame = signalFrameSize();
  return Stack.ss_size >=
         Frame + max(Frame, SampleSource::CallbackStack) + Slack;
}

SignalStack provideSignalStack() {
  if (!mayCall(SYS_sigaltstack))
    return SignalStack::Unfit;
  stack_t Current = currentSignalStack();
  if (Current.ss_flags & SS_DISABLE)
    Asked = {};
  if (Current.ss_flags & SS_DISABLE || isAsked(Current)) {
    replace(Current, ourStack());
    Current = currentSignalStack();
  }
  if (Current.ss_sp == Ours)
    return SignalStack::Ours;
  return hasRoomForSample(Current) ? SignalStack::Programs : SignalStack::Unfit;
}

// The return from a handler puts back the signal stack that it began with.
bool mendSignalStack(ucontext_t &Interrupted) {
  stack_t &Stack = Interrupted.uc_stack;
  if (Stack.ss_size && !isAsked(Stack))
    return true;
  if (!Stack.ss_size)
    Asked = {};
  Stack = ourStack();
  return false;
}

StackChange::StackChange(bool SetsStack) : Sets(SetsStack) {
  stack_t Current = Ours ? currentSignalStack() : NoStack;
  WasOurs = Ours && Current.ss_sp == Ours;
  if (WasOurs)
    replace(Current, Asked.ss_size ? Asked : NoStack);
}

static bool mayBeHidden(const stack_t &Stack) {
  // Only the kernel knows when a handler on a stack that disarms has returned.
  if (!movesSignalFrames() || Stack.ss_flags & (SS_DISABLE | DisarmsItself))
    return false;
  return addressOf(Stack.ss_sp) < addressOf(&Stack) || !FortifiedLongjmp ||
         (AreJumpsUnchecked && AreJumpsUnchecked());
}

StackChange::~StackChange() {
  if (!ownsSignalState())
    return;
  // A hook may have called an interposer, which has done all this.
  stack_t Current = currentSignalStack();
  if (Ours && Current.ss_sp == Ours)
    return;
  if (Sets) {
    Asked = mayBeHidden(Current) ? stack_t{Current.ss_sp, 0, Current.ss_size}
                                 : stack_t{};
  }
  if (WasOurs && !Sets)
    provideSignalStack();
  else if (Sets)
    noteNewSignalStack();
}

intptr_t moveSignalFrame(uintptr_t Frame, ucontext_t &Context, uintptr_t Entry,
                         bool MayUseInterruptedStack) {
  if (!Ours || !holds(ourStack(), Frame))
    return 0;
  Registers Interrupted = registersOf(Context);
  uintptr_t StackPointer = Interrupted.stackPointer();
  uintptr_t End = addressOf(Ours) + OurSize;
  if (holds(ourStack(), StackPointer)) {
    // Of two signals that come at once, the second interrupts the first at its
    // entry. The first must move first, to end up above it.
    if (Interrupted.ProgramCounter != Entry)
      return 0;
    End = StackPointer - RedZone;
    intptr_t Distance = moveSignalFrame(StackPointer, contextIn(StackPointer),
                                        Entry, MayUseInterruptedStack);
    if (!Distance)
      return 0;
    shiftEntryRegisters(Context, Distance);
    StackPointer += Distance;
  }
  if (!Asked.ss_size && !MayUseInterruptedStack)
    return 0;
  uintptr_t Top = Asked.ss_size && !holds(Asked, StackPointer)
                      ? addressOf(Asked.ss_sp) + Asked.ss_size
                      : StackPointer - RedZone;
  auto Distance =
      static_cast<intptr_t>(alignDown(Top - End, SignalFrameAlignment));
  // The kernel would have killed the program.
  if (Asked.ss_size && !holds(Asked, Frame + Distance))
    return 0;
  copyBytes(pointerAt<void>(Frame + Distance), pointerAt<void>(Frame),
            End - Frame);
  shiftPointers(contextIn(Frame + Distance), Distance);
  return Distance;
}

void beforeUnseenSignalStack(uintptr_t New) {
  SignalsHeld Held;
  stack_t Stack;
  if (Ours && readMemory(&Stack, New, sizeof(Stack)) &&
      !(Stack.ss_flags & SS_DISABLE) && !hasRoomForSample(Stack))
    noteUnfitSignalStack();
}

bool isOnHiddenSignalStack() {
  char Here = 0;
  return holds(Asked, addressOf(&Here));
}

void setJumpsVerifier(bool (*AreUnchecked)()) {
  AreJumpsUnchecked = AreUnchecked;
}

} // namespace ppprofiler::rt::os
