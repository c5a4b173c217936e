// Writes plans into the object, as the constants of abi/CodeLayout.h. A layout
// that has labels shares a section with them, which only its function refers
// to, and goes wherever that goes. So the linker can drop any function.

#ifndef PPPROFILER_EXTENSION_PLAN_LAYOUTWRITER_H
#define PPPROFILER_EXTENSION_PLAN_LAYOUTWRITER_H

#include "plan/CodePlan.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

namespace ppprofiler {

struct WrittenLayout {
  llvm::GlobalVariable *Global = nullptr;
  /// Of the entry: the first for code that keeps its path, the second for flat
  /// code.
  uint32_t Key = 0;
  uint32_t Cell = 0;
  uint64_t Hash = 0;
  llvm::SmallVector<uint32_t> EventOffsets;

  /// The address of the abi::Event.
  llvm::Constant *event(EventIndex Which) const;
  /// The inline assembly that adds an abi::Label for the code after it.
  std::string label(uint32_t Place) const;
};

class LayoutWriter {
public:
  explicit LayoutWriter(llvm::Module &M);

  /// A function that is handed its slot does not check whose it is, so its
  /// callers' hashes must cover it. Note all such before the first write.
  void noteDirectCallee(const llvm::Function &F, const CodePlan &Plan);

  /// Only a flat plan has a Cell.
  WrittenLayout write(llvm::Function &F, const CodePlan &Plan, uint32_t Cell);

private:
  struct Encoding;

  Encoding encode(const llvm::Function &F, const CodePlan &Plan,
                  uint64_t Seed) const;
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

/// A terminated text that the linker may merge with its like.
llvm::GlobalVariable *defineText(llvm::Module &M, llvm::StringRef Text);

/// The abi::Relative at FieldOffset in Holder that leads to Target.
llvm::Constant *relative(llvm::GlobalVariable &Holder, size_t FieldOffset,
                         llvm::GlobalVariable &Target);

} // namespace ppprofiler

#endif
