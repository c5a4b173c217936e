// The code and data that one object's probes share. All but the personality is
// private to the object, so that it links and runs with no runtime, and after
// any change to its symbols.

#ifndef PPPROFILER_EXTENSION_PROBES_STUBS_H
#define PPPROFILER_EXTENSION_PROBES_STUBS_H

#include "plan/CodePlan.h"
#include "probes/ProbeBuilder.h"

#include <map>

namespace ppprofiler {

/// Each takes an abi::Event, a context and an argument, as Unit::Handler does,
/// and gives the same answer.
enum class Stub {
  /// Goes to the handler, or does without one.
  CallOut,
  /// A whole probe, for code that is to be small: an entry of each kind, steps
  /// that enter a scope, and steps that only leave some.
  Entry,
  DirectEntry,
  FlatEntry,
  CountedSteps,
  Steps,
  /// CountedSteps, as many times as the argument says.
  RepeatedSteps,
};

class Stubs {
public:
  Stubs(llvm::Module &M, const Target &Machine) : M(M), Machine(Machine) {}

  const Target &target() const { return Machine; }
  llvm::GlobalVariable *unit();

  /// A null Context or Argument is one that the event has no use for.
  llvm::CallInst *call(ProbeBuilder &Builder, Stub Which, llvm::Value *Event,
                       llvm::Value *Context, llvm::Value *Argument = nullptr);

  /// For a function that had none, and now needs a cleanup pad. Null if it must
  /// do without.
  llvm::Constant *personality();

  /// Every plan must pass through here before finish. Gives a flat one its
  /// cell.
  uint32_t serve(const CodePlan &Plan);
  void finish();

private:
  llvm::Function *get(Stub Which, llvm::CallingConv::ID Convention);
  void callOut(ProbeBuilder &Builder, llvm::Function &Caller,
               llvm::Value *Context,
               llvm::function_ref<void(llvm::Value *)> GoOn = nullptr);
  void repeatSteps(ProbeBuilder &Builder, llvm::Function &F);

  llvm::Module &M;
  const Target &Machine;
  llvm::GlobalVariable *Unit = nullptr;
  llvm::Function *Fallback = nullptr;
  /// For a link in which no reference can be weak.
  std::optional<llvm::Constant *> LinkedPersonality;
  std::map<std::pair<Stub, llvm::CallingConv::ID>, llvm::Function *> Made;
  uint32_t MostSlots = 0;
  uint32_t MostCounters = 0;
  uint32_t Cells = 0;
};

} // namespace ppprofiler

#endif
