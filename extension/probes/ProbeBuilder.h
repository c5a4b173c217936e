// The few instructions that probes are made of, in plain IR. The functions'
// own probes and the stubs that stand in for them are both built from these.

#ifndef PPPROFILER_EXTENSION_PROBES_PROBEBUILDER_H
#define PPPROFILER_EXTENSION_PROBES_PROBEBUILDER_H

#include "abi/ProbeAbi.h"
#include "targets/Target.h"

namespace ppprofiler {

/// Sanitizers leave alone all memory accesses that this makes.
class ProbeBuilder : public llvm::IRBuilder<> {
public:
  explicit ProbeBuilder(llvm::LLVMContext &Context) : IRBuilder(Context) {}

  void moveBefore(llvm::Instruction &I);

  llvm::Value *at(llvm::Value *Base, int64_t Offset);
  llvm::LoadInst *load(llvm::Type *Type, llvm::Value *Base, int64_t Offset = 0);
  llvm::StoreInst *store(llvm::Value *Stored, llvm::Value *Base,
                         int64_t Offset = 0);
  /// Follows the abi::Relative at Field, counted from Base.
  llvm::Value *follow(llvm::Value *Base, int64_t Field = 0);

  llvm::Value *slot(llvm::Value *Block, unsigned Index);
  llvm::Value *counter(llvm::Value *Block, unsigned Index);
  void addTo(llvm::Value *Counter, llvm::Value *Amount);

  /// Both give whether the slot is watched. Null Times are one.
  llvm::Value *countInSlot(llvm::Value *Slot, llvm::Value *Times = nullptr);
  llvm::Value *isWatched(llvm::Value *Slot);

  struct Entered {
    llvm::Value *Block;
    /// Where the thread's position is, if the entry had to read it.
    llvm::Value *Position;
  };

  /// A caller also leaves its slot in a register. The callee still checks it
  /// against the position, but need not wait for that load to start counting.
  /// Any value is safe, so the register is passed by empty assembly, and no
  /// function changes its type.
  void giveHint(const Target &Machine, llvm::Value *Slot);
  llvm::Value *takeHint(const Target &Machine);

  /// The same pointer, such that what is computed from it stays in this place.
  llvm::Value *pin(llvm::Value *Pointer);

  /// The fast way into a function, from the insertion point on. Each test that
  /// fails goes to Slow. Key is null for a function that is handed its Slot.
  /// For any other, Slot is the hint or null. It leaves a new insertion point.
  Entered enter(const Target &Machine, llvm::Value *Unit, llvm::Value *Key,
                llvm::Value *Slot, llvm::BasicBlock *Slow);

  /// The same for flat code, whose block is in that cell of the unit's row.
  ///
  /// That takes three loads, one after the other, and all later loads may have
  /// to wait for the address of the first count. So a function also has a word,
  /// Likely, with the block of the thread that was last to call it for the
  /// first time. That thread goes on with it while a branch checks it.
  llvm::Value *findFlatBlock(const Target &Machine, llvm::Value *Unit,
                             llvm::Value *Cell, llvm::BasicBlock *Slow,
                             llvm::Value *Likely = nullptr);

  /// For a branch whose first successor is all but never taken.
  llvm::MDNode *seldom();

  /// Assembly is WrittenLayout::label.
  void label(llvm::StringRef Assembly);

private:
  void leaveIf(llvm::Value *Condition, llvm::BasicBlock *Slow);
};

} // namespace ppprofiler

#endif
