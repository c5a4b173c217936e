// The little that a probe needs of its target. All else is plain IR, so a new
// target is one implementation of this, and a line in findTarget.

#ifndef PPPROFILER_EXTENSION_TARGETS_TARGET_H
#define PPPROFILER_EXTENSION_TARGETS_TARGET_H

#include "llvm/IR/IRBuilder.h"

namespace ppprofiler {

/// The system calls that matter when a program makes them by number.
enum class SystemCall { Other, Prctl, Seccomp, Fork };

class Target {
public:
  virtual ~Target() = default;

  /// The address of the calling thread's word at Offset from the thread
  /// pointer. It is for one load, and may be in an address space of its own.
  virtual llvm::Value *threadWord(llvm::IRBuilder<> &Builder,
                                  llvm::Value *Offset) const = 0;

  /// The register of a nest argument, as inline assembly names it. No other
  /// argument is passed in it. Empty where objects cannot agree on one: there
  /// are no hints then, and an event is an ordinary argument.
  virtual llvm::StringRef nestRegister() const = 0;

  /// Adds to a 64-bit counter by one instruction of assembly, so that no signal
  /// comes between its load and its store. False if the processor has none.
  virtual bool addAtOnce(llvm::IRBuilder<> &, llvm::Value * /*Counter*/,
                         llvm::Value * /*Amount*/) const {
    return false;
  }

  /// For a function that is about to get calls of the probes' stubs.
  virtual void prepareForCalls(llvm::Function &) const {}

  /// If not, a return address is in memory only while its function has a frame.
  virtual bool pushesReturnAddress() const { return true; }

  /// Why F may get no call that its source lacks, as the end of a remark. Empty
  /// if it may.
  virtual llvm::StringRef reasonForNoCalls(const llvm::Function &) const {
    return {};
  }

  virtual SystemCall systemCall(uint64_t Number) const = 0;

  /// Whether nothing else in F's prologue needs the register of a nest
  /// argument.
  virtual bool keepsNestRegister(const llvm::Function &F) const = 0;
};

/// Null where no runtime serves M's target, whose code keeps the plain hooks.
const Target *findTarget(const llvm::Module &M);

const Target &aarch64Target();
const Target &windowsTarget();
const Target &x86Target();

} // namespace ppprofiler

#endif
