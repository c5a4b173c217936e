// Writes plans into the object, as the constants of abi/CodeLayout.h. None of
// them refers to code, so the linker can drop any function.

#ifndef PPPROFILER_EXTENSION_PLAN_LAYOUTWRITER_H
#define PPPROFILER_EXTENSION_PLAN_LAYOUTWRITER_H

#include "plan/CodePlan.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

namespace ppprofiler {

struct WrittenLayout {
  llvm::GlobalVariable *Global = nullptr;
  uint32_t Key = 0;
  llvm::SmallVector<uint32_t> EventOffsets;

  /// The address of the abi2::Event.
  llvm::Constant *event(EventIndex Which) const;
};

class LayoutWriter {
public:
  explicit LayoutWriter(llvm::Module &M);

  /// A function that is handed its slot does not check whose it is, so its
  /// callers' hashes must cover it. Note all such before the first write.
  void noteDirectCallee(const llvm::Function &F, const CodePlan &Plan);

  /// EntryFlags join those that the plan gives the entry. Only a flat plan has
  /// a Cell, which is then its key.
  WrittenLayout write(llvm::Function &F, const CodePlan &Plan,
                      uint8_t EntryFlags, uint32_t Cell);

private:
  struct Encoding;

  Encoding encode(const llvm::Function &F, const CodePlan &Plan,
                  uint8_t EntryFlags, uint64_t Seed) const;
  llvm::GlobalVariable *text(llvm::StringRef Text);

  llvm::Module &M;
  uint64_t DirectCallees = 0;
  llvm::StringMap<llvm::GlobalVariable *> Texts;
  llvm::DenseMap<const llvm::GlobalObject *, llvm::SmallVector<llvm::StringRef>>
      Aliases;
};

/// A private variable that no sanitizer pads or checks, and that code reaches
/// by a short displacement in every code model.
llvm::GlobalVariable *defineProbeData(llvm::Module &M, llvm::Type *Type,
                                      bool IsConstant, const llvm::Twine &Name);

} // namespace ppprofiler

#endif
