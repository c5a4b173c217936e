#include "analysis/FrontendMarks.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ppprofiler {

static const Function *optedOutBy(const Constant &Annotation) {
  StringRef Text;
  if (Annotation.getNumOperands() < 2 ||
      !getConstantStringInfo(Annotation.getOperand(1), Text) ||
      Text != OptOutAnnotation)
    return nullptr;
  return dyn_cast<Function>(
      Annotation.getOperand(0)->stripPointerCastsAndAliases());
}

SmallPtrSet<const Function *, 8> takeOptOuts(Module &M) {
  SmallPtrSet<const Function *, 8> OptedOut;
  GlobalVariable *Table = M.getNamedGlobal("llvm.global.annotations");
  if (!Table || !Table->hasInitializer() ||
      !isa<ConstantArray>(Table->getInitializer()))
    return OptedOut;

  auto *Entries = cast<ConstantArray>(Table->getInitializer());
  SmallVector<Constant *> Kept;
  for (Value *Entry : Entries->operand_values()) {
    if (const Function *F = optedOutBy(*cast<Constant>(Entry)))
      OptedOut.insert(F);
    else
      Kept.push_back(cast<Constant>(Entry));
  }
  if (OptedOut.empty())
    return OptedOut;

  if (!Kept.empty()) {
    auto *Shorter = ArrayType::get(Kept.front()->getType(), Kept.size());
    auto *Rest = new GlobalVariable(M, Shorter, false, Table->getLinkage(),
                                    ConstantArray::get(Shorter, Kept));
    Rest->setSection(Table->getSection());
    Rest->takeName(Table);
  }
  Table->eraseFromParent();
  for (const Function *F : OptedOut)
    F->removeDeadConstantUsers();
  return OptedOut;
}

void stripLinesOnlyDebugInfo(Module &M) {
  NamedMDNode *Units = M.getNamedMetadata("llvm.dbg.cu");
  if (!Units || !all_of(Units->operands(), [](const MDNode *Unit) {
        return cast<DICompileUnit>(Unit)->getFlags() == LinesOnlyFlags;
      }))
    return;
  StripDebugInfo(M);

  NamedMDNode *Flags = M.getModuleFlagsMetadata();
  if (!Flags)
    return;
  SmallVector<MDNode *> All(Flags->operands());
  Flags->clearOperands();
  for (MDNode *Flag : All) {
    StringRef Name = cast<MDString>(Flag->getOperand(1))->getString();
    if (Name != "Dwarf Version" && Name != "Debug Info Version")
      Flags->addOperand(Flag);
  }
}

} // namespace ppprofiler
