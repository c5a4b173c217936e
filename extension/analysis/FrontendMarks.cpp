#include "analysis/FrontendMarks.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ppprofiler {

/// An entry of llvm.global.annotations is a value, a text, a file and a line.
static StringRef textOf(const Constant &Annotation) {
  StringRef Text;
  if (Annotation.getNumOperands() >= 2)
    getConstantStringInfo(Annotation.getOperand(1), Text);
  return Text;
}

static void replaceAnnotations(GlobalVariable &Table,
                               ArrayRef<Constant *> Kept) {
  if (!Kept.empty()) {
    auto *Shorter = ArrayType::get(Kept.front()->getType(), Kept.size());
    auto *Rest = new GlobalVariable(*Table.getParent(), Shorter, false,
                                    Table.getLinkage(),
                                    ConstantArray::get(Shorter, Kept));
    Rest->setSection(Table.getSection());
    Rest->takeName(&Table);
  }
  Table.eraseFromParent();
}

SmallPtrSet<const Function *, 8> takeOptOuts(Module &M) {
  SmallPtrSet<const Function *, 8> OptedOut;
  GlobalVariable *Table = M.getNamedGlobal("llvm.global.annotations");
  if (!Table || !Table->hasInitializer() ||
      !isa<ConstantArray>(Table->getInitializer()))
    return OptedOut;

  SmallVector<Constant *> Kept;
  SmallPtrSet<GlobalValue *, 16> Released;
  for (Value *Operand : Table->getInitializer()->operand_values()) {
    auto *Entry = cast<Constant>(Operand);
    StringRef Text = textOf(*Entry);
    if (Text != OptOutAnnotation && Text != SystemAnnotation) {
      Kept.push_back(Entry);
      continue;
    }
    for (Value *Field : Entry->operand_values())
      if (auto *Global = dyn_cast<GlobalValue>(Field->stripPointerCasts()))
        Released.insert(Global);
    auto *F =
        dyn_cast<Function>(Entry->getOperand(0)->stripPointerCastsAndAliases());
    if (F && Text == OptOutAnnotation)
      OptedOut.insert(F);
    else if (F && F->isDeclarationForLinker())
      F->addFnAttr(SystemAnnotation);
  }
  if (Released.empty())
    return OptedOut;

  replaceAnnotations(*Table, Kept);
  for (GlobalValue *Global : Released) {
    Global->removeDeadConstantUsers();
    if (Global->use_empty() && Global->getSection() == "llvm.metadata")
      Global->eraseFromParent();
  }
  return OptedOut;
}

bool isDeclaredBySystem(const Function &F) {
  return F.hasFnAttribute(SystemAnnotation) && F.isDeclarationForLinker();
}

bool awaitsHash(const Function &F) {
  return F.hasFnAttribute(AwaitsHashAttribute) ||
         F.hasFnAttribute(AwaitsLateHashAttribute);
}

static bool hasLinesOnly(const Module &M) {
  NamedMDNode *Units = M.getNamedMetadata("llvm.dbg.cu");
  return Units && all_of(Units->operands(), [](const MDNode *Unit) {
           return cast<DICompileUnit>(Unit)->getFlags() == LinesOnlyFlags;
         });
}

void dropLinesOfLoops(Function &F) {
  if (!hasLinesOnly(*F.getParent()))
    return;
  for (BasicBlock &Block : F) {
    Instruction &Branch = *Block.getTerminator();
    if (MDNode *Loop = Branch.getMetadata(LLVMContext::MD_loop);
        Loop && all_of(drop_begin(Loop->operands()), [](const MDOperand &Each) {
          return isa<DILocation>(Each);
        }))
      Branch.setMetadata(LLVMContext::MD_loop, nullptr);
  }
}

bool stripLinesOnlyDebugInfo(Module &M) {
  if (!hasLinesOnly(M))
    return false;
  StripDebugInfo(M);

  NamedMDNode *Flags = M.getModuleFlagsMetadata();
  if (!Flags)
    return true;
  SmallVector<MDNode *> All(Flags->operands());
  Flags->clearOperands();
  for (MDNode *Flag : All) {
    StringRef Name = cast<MDString>(Flag->getOperand(1))->getString();
    if (Name != "Dwarf Version" && Name != "Debug Info Version")
      Flags->addOperand(Flag);
  }
  return true;
}

} // namespace ppprofiler
