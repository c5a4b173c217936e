// What a mode does with a program's calls. One recorder is chosen as the
// program starts, and nothing outside it asks which.
//
// Recorders are static objects with constant initialisers. No function is pure,
// as that would need the C++ library; each does nothing unless overridden.

#ifndef PPPROFILER_CORE_RECORDER_H
#define PPPROFILER_CORE_RECORDER_H

#include "abi/ProbeAbi.h"
#include "layout/FileFormat.h"

namespace ppprofiler::rt {

struct Process;
struct Site;
struct Thread;

/// What an entry answers, in two registers.
struct EntryContexts {
  abi::Token ForExit;
  abi::Token Entered;
};

class Recorder {
public:
  // A recording. These are called with the ProcessLock.

  /// Opens Recording::File and writes the process's record. A forked child gets
  /// here again, and must drop what the recorder holds of its parent's.
  virtual bool beginRecording(Process &) { return false; }
  /// After the counts and times in the file have been cleared.
  virtual void reset(Process &) {}
  /// Before the file is copied, or left to a reader.
  virtual void flush(Process &) {}
  /// The last chance to make system calls.
  virtual void prepareForSandbox(Process &) {}
  /// The last chance to read the cycle counter.
  virtual void giveUpCycleCounter(Process &) {}

  // Modules. These are called with the ProcessLock.

  /// May replace the entries that the module's probes call.
  virtual void connect(abi::Module &) {}
  /// Whether probes may count without calling the runtime.
  virtual bool countsInline() const { return false; }
  /// Another library has been loaded at these addresses.
  virtual void forgetCode(Process &, uintptr_t /*Start*/, uintptr_t /*End*/) {}

  // A thread's life. These are called on that thread, with the ProcessLock.

  /// A zeroed object of the recorder's own subclass, from allocateThread().
  virtual Thread *makeThread(Process &) { return nullptr; }
  /// Self may have served an ended thread. Sets the current context.
  virtual void beginThread(Thread & /*Self*/) {}
  /// Leaves all open calls. Later destructors may still make new ones.
  virtual void endThread(Thread & /*Self*/) {}

  // Events. A signal handler may interrupt any of them with events of its own.

  virtual EntryContexts enter(Thread &, const Site &,
                              uintptr_t /*FrameAddress*/) {
    return {0, 0};
  }
  /// The thread may be unknown, as after a fork or on a fiber.
  virtual void exit(abi::Token) {}
  /// Gives the context that is then current.
  virtual abi::Token endRegion(Thread &) { return 0; }
  /// Brings the thread's times up to the present.
  virtual void checkpoint(Thread &) {}
  /// The thread has switched to another stack.
  virtual void switched(Thread &) {}
  /// Around a call that may block. An answer other than zero goes to endWait.
  virtual uint64_t beginWait(Thread &) { return 0; }
  virtual void endWait(Thread &, uint64_t /*Begun*/) {}
  /// Around the first use of the file, a site or a thread, whose time is no
  /// function's. Self is null before the thread is known, and after a failure.
  virtual void beginSetup(Thread * /*Self*/) {}
  virtual void endSetup(Thread * /*Self*/) {}

protected:
  ~Recorder() = default;
};

} // namespace ppprofiler::rt

#endif
