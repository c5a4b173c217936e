#include "analysis/CopiedCode.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ppprofiler {

static constexpr StringLiteral CopiedAttribute = "ppprofiler-copied";

namespace {

/// Follows addresses back to where they come from, each value once.
class Origins {
public:
  void addArgument(Function &Callee, unsigned Index) {
    for (User *Each : Callee.users())
      if (auto *Call = dyn_cast<CallBase>(Each))
        if (Call->getCalledOperand() == &Callee && Index < Call->arg_size())
          Values.insert(Call->getArgOperand(Index));
  }

  ArrayRef<Value *> findAll() {
    // NOLINTNEXTLINE(modernize-loop-convert): following a value adds others.
    for (size_t Next = 0; Next < Values.size(); ++Next)
      follow(*Values[Next]);
    return Values.getArrayRef();
  }

private:
  void follow(Value &Address);
  void addContents(Value &Variable);

  SetVector<Value *> Values;
  SmallPtrSet<const Value *, 16> Variables;
};

} // namespace

void Origins::addContents(Value &Variable) {
  if (!isa<AllocaInst, GlobalVariable>(Variable) ||
      !Variables.insert(&Variable).second)
    return;
  if (auto *Global = dyn_cast<GlobalVariable>(&Variable))
    if (Global->hasInitializer())
      Values.insert(Global->getInitializer());
  for (User *Each : Variable.users())
    if (auto *Store = dyn_cast<StoreInst>(Each))
      if (Store->getPointerOperand() == &Variable)
        Values.insert(Store->getValueOperand());
}

void Origins::follow(Value &Address) {
  if (auto *Parameter = dyn_cast<Argument>(&Address))
    addArgument(*Parameter->getParent(), Parameter->getArgNo());
  else if (auto *Load = dyn_cast<LoadInst>(&Address))
    addContents(*Load->getPointerOperand());
  else if (isa<PHINode, SelectInst>(Address))
    for (Value *Choice : cast<User>(Address).operand_values())
      Values.insert(Choice);
  else if (Instruction::isCast(Operator::getOpcode(&Address)) ||
           isa<GEPOperator, GlobalAlias>(Address))
    Values.insert(cast<User>(Address).getOperand(0));
}

/// Each of these has its source as the second argument. The ending is that of
/// the inline wrappers of _FORTIFY_SOURCE.
static bool copiesMemory(const Function &F) {
  StringRef Name = F.getName();
  Name.consume_back(".inline");
  return is_contained({Intrinsic::memcpy, Intrinsic::memmove},
                      F.getIntrinsicID()) ||
         is_contained({"memcpy", "memmove", "mempcpy", "__memcpy_chk",
                       "__memmove_chk", "__mempcpy_chk"},
                      Name);
}

void markCopiedCode(Module &M) {
  Origins Sources;
  for (Function &F : M)
    if (copiesMemory(F))
      Sources.addArgument(F, 1);

  StringSet<> Sections;
  for (Value *Source : Sources.findAll()) {
    StringRef Name = Source->getName();
    if (auto *F = dyn_cast<Function>(Source); F && !F->isDeclaration())
      F->addFnAttr(CopiedAttribute);
    else if (isa<GlobalValue>(Source) && Name.consume_front("__start_"))
      Sections.insert(Name);
  }
  for (Function &F : M)
    if (F.hasSection() && Sections.contains(F.getSection()))
      F.addFnAttr(CopiedAttribute);
}

bool isCopiedCode(const Function &F) {
  return F.hasFnAttribute(CopiedAttribute);
}

} // namespace ppprofiler
