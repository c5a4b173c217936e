// What is known of the functions of the C and C++ libraries: which block, lock,
// allocate, copy or jump. The runtime is told at the call site, so no function
// has to be intercepted.
//
// A name is no proof, as a program may have a read or a getc of its own. So
// every fact here must be harmless if it is wrong, except those that need proof
// that the system declared the function.

#ifndef PPPROFILER_EXTENSION_LIBC_LIBRARYMODEL_H
#define PPPROFILER_EXTENSION_LIBC_LIBRARYMODEL_H

#include "abi/CodeLayout.h"
#include "abi/Request.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Instructions.h"

namespace ppprofiler {

/// What an argument must be like, for a call to wait or to end another's wait.
enum class Contention {
  Never,
  Always,
  MutexIsTaken,
  MutexIsAwaited,
  ReaderIsKeptOut,
  WriterIsKeptOut,
  SharedLockIsAwaited,
  StreamIsEmpty,
};

struct LibraryFunction {
  static constexpr int None = -1;

  /// Of its Argument.
  Contention Blocks = Contention::Never;
  /// Set if its Argument is a lock or a condition variable: what begins a wait.
  std::optional<abi::Request> LockWait;
  /// Of the lock or condition variable that is its argument Released.
  Contention Wakes = Contention::Never;
  int Released = None;
  /// What the runtime is told before the call, and once it has returned.
  std::optional<abi::Request> Before;
  std::optional<abi::Request> After;
  /// The call's argument that goes with these, or else the constant.
  int Argument = None;
  uint64_t Constant = 0;

  /// The argument that gives its bytes, and one that multiplies them.
  int Size = None;
  int Elements = None;
  /// A set of abi::SiteFlag.
  uint32_t Flags = 0;
  /// In instructions.
  double WorkPerCall = 0;
  double WorkPerByte = 0;

  /// Whether the runtime may look for the call on the stack.
  bool needsItsCaller() const {
    return (Flags & abi::SiteAllocates) || Wakes != Contention::Never;
  }
  bool makesRequests() const {
    return Before || After || Blocks != Contention::Never ||
           Wakes != Contention::Never;
  }
};

/// For a callee that is not in the table, or not of the type that it says, the
/// answer holds only a guess at the work.
LibraryFunction describeCall(const llvm::CallBase &Call,
                             const llvm::TargetLibraryInfo &Library);

/// Whether the callee calls no code of the program's as a tail call.
bool staysInLibrary(const llvm::CallBase &Call,
                    const llvm::TargetLibraryInfo &Library);

} // namespace ppprofiler

#endif
