// The runtime stands in front of two kinds of the program's signal actions:
//
//  - Handlers with SA_ONSTACK, as the kernel knows only our signal stack. The
//    front moves the signal's frame to where the program asked for it.
//  - Guarded signals, which the runtime itself can cause. The front passes on
//    those that it did not cause, as the program's action says.
//
// The front has the program's mask and flags, and jumps to the handler, so it
// is in no backtrace. Around each call of sigaction the program's action is put
// back, so that libc, a sanitizer or a mock finds what it would without us.

#ifndef PPPROFILER_OS_LINUX_SIGNALACTIONS_H
#define PPPROFILER_OS_LINUX_SIGNALACTIONS_H

#include "os/Thread.h"

#include <signal.h>

namespace ppprofiler::rt::os {

using SignalHandler = void (*)(int, siginfo_t *, void *);

/// What the system call rt_sigaction takes.
struct KernelAction {
  static constexpr uint64_t HasRestorer = 0x04000000;

  SignalHandler Function;
  uint64_t Flags;
  void (*Restorer)();
  uint64_t Mask;

  /// Neither SIG_DFL nor SIG_IGN.
  bool hasHandler() const { return reinterpret_cast<uintptr_t>(Function) > 1; }
  static KernelAction of(int Number);
  bool install(int Number) const;
};

/// Call it as the runtime starts, if it may ever guard a signal. It uses libc.
void prepareSignalActions();

bool areSignalActionsPrepared();

/// Says that the program's calls of sigaction and sigaltstack will reach
/// ActionChange and StackChange. Only then are frames moved.
void promiseSignalCalls();
bool areSignalCallsSeen();
bool movesSignalFrames();
/// For a runtime that has started late.
void frontPresentHandlers();

/// Whether the runtime has caused this signal, and has now dealt with it.
using SignalClaim = bool (*)(const siginfo_t &);
/// For SIGBUS and SIGIO, whose default is to end the process.
void guardSignal(int Number, SignalClaim Claim);

/// False in a vfork child, which has its parent's memory and actions of its
/// own.
bool ownsSignalState();

/// Spans a call that reads or sets the action of one signal.
class ActionChange {
public:
  explicit ActionChange(int Number);
  ~ActionChange();
  ActionChange(const ActionChange &) = delete;
  ActionChange &operator=(const ActionChange &) = delete;

  /// Whether the call needs one at all. Flags are those of the new action.
  static bool isNeeded(int Number, int Flags);

private:
  SignalsHeld Held;
  int Signal;
  bool HasLock;
};

} // namespace ppprofiler::rt::os

#endif
