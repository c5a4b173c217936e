#include "probes/ProbeBuilder.h"

#include "analysis/Hooks.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace ppprofiler {

template <typename Access> static Access *unchecked(Access *I) {
  I->setNoSanitizeMetadata();
  return I;
}

void ProbeBuilder::moveBefore(Instruction &I) {
  assert(!isa<PHINode>(I) && !I.isEHPad() &&
         "PHIs and pads must stay first in their block");
  SetInsertPoint(&I);
  SetCurrentDebugLocation(locationFor(I));
  setIsFPConstrained(I.getFunction()->hasFnAttribute(Attribute::StrictFP));
}

Value *ProbeBuilder::at(Value *Base, int64_t Offset) {
  return Offset ? CreatePtrAdd(Base, getInt64(Offset)) : Base;
}

LoadInst *ProbeBuilder::load(Type *Type, Value *Base, int64_t Offset) {
  return unchecked(CreateLoad(Type, at(Base, Offset)));
}

StoreInst *ProbeBuilder::store(Value *Stored, Value *Base, int64_t Offset) {
  return unchecked(CreateStore(Stored, at(Base, Offset)));
}

Value *ProbeBuilder::follow(Value *Base, int64_t Field) {
  return CreatePtrAdd(
      Base, CreateSExt(load(getInt32Ty(), Base, Field), getInt64Ty()));
}

Value *ProbeBuilder::slot(Value *Block, unsigned Index) {
  return at(Block, sizeof(abi::BlockHeader) + Index * sizeof(abi::Slot));
}

Value *ProbeBuilder::counter(Value *Block, unsigned Index) {
  return at(Block, -int64_t{sizeof(uint64_t)} * (Index + 1));
}

void ProbeBuilder::addTo(Value *Counter, Value *Amount) {
  store(CreateAdd(load(getInt64Ty(), Counter), Amount), Counter);
}

Value *ProbeBuilder::countInSlot(Value *Slot, Value *Times) {
  Value *Count = at(Slot, offsetof(abi::Slot, Count));
  Value *Next =
      CreateAdd(load(getInt64Ty(), Count), Times ? Times : getInt64(1));
  store(Next, Count);
  return CreateIsNotNeg(Next);
}

Value *ProbeBuilder::isWatched(Value *Slot) {
  return CreateIsNotNeg(load(getInt64Ty(), Slot, offsetof(abi::Slot, Count)));
}

MDNode *ProbeBuilder::seldom() {
  return MDBuilder(Context).createBranchWeights(1, 1U << 20);
}

void ProbeBuilder::leaveIf(Value *Condition, BasicBlock *Slow) {
  assert(InsertPt == BB->end() && !BB->getTerminator() &&
         "the branch must end its block");
  BasicBlock *Next =
      BasicBlock::Create(Context, "", BB->getParent(), BB->getNextNode());
  CreateCondBr(Condition, Slow, Next, seldom());
  SetInsertPoint(Next);
}

static CallInst *emptyAssembly(ProbeBuilder &Builder, FunctionType *Type,
                               const Twine &Constraints,
                               ArrayRef<Value *> Operands) {
  CallInst *Call = Builder.CreateCall(
      InlineAsm::get(Type, "", Constraints.str(), /*hasSideEffects=*/true),
      Operands);
  Call->setDoesNotThrow();
  return unchecked(Call);
}

void ProbeBuilder::giveHint(const Target &Machine, Value *Slot) {
  assert(!Machine.nestRegister().empty() &&
         "the target has no register for it");
  emptyAssembly(*this, FunctionType::get(getVoidTy(), {getPtrTy()}, false),
                Machine.nestRegister(), {Slot});
}

Value *ProbeBuilder::pin(Value *Pointer) {
  return emptyAssembly(*this, FunctionType::get(getPtrTy(), getPtrTy(), false),
                       "=r,0", Pointer);
}

void ProbeBuilder::label(StringRef Assembly) {
  CallInst *Call = CreateCall(
      InlineAsm::get(FunctionType::get(getVoidTy(), false), Assembly, "",
                     /*hasSideEffects=*/true));
  Call->setDoesNotThrow();
  Call->setOnlyAccessesInaccessibleMemory();
  Call->addFnAttr(Attribute::WillReturn);
  // The assembler gives a line to the next bytes, which would be the entry in
  // the map. The code after the label would then lack that line.
  Call->setDebugLoc({});
  unchecked(Call);
}

Value *ProbeBuilder::takeHint(const Target &Machine) {
  return emptyAssembly(*this, FunctionType::get(getPtrTy(), false),
                       "=" + Machine.nestRegister(), {});
}

Value *ProbeBuilder::findFlatBlock(const Target &Machine, Value *Unit,
                                   Value *Cell, BasicBlock *Slow,
                                   Value *Likely) {
  Value *Gate = load(getInt64Ty(), Unit, offsetof(abi::Unit, Gate));
  leaveIf(CreateIsNull(Gate), Slow);
  // It changes with the thread, behind the optimiser's back.
  LoadInst *Shift = load(getInt64Ty(), Machine.threadWord(*this, Gate));
  Shift->setVolatile(true);
  Value *Row =
      CreatePtrAdd(load(getPtrTy(), Unit, offsetof(abi::Unit, Row)), Shift);
  Value *Own = CreateGEP(getPtrTy(), Row, Cell);
  auto LoadBlock = [&] {
    Value *Block = load(getPtrTy(), Own);
    leaveIf(CreateIsNull(Block), Slow);
    return Block;
  };
  if (!Likely)
    return LoadBlock();

  LoadInst *Expected = load(getPtrTy(), Likely);
  Expected->setAtomic(AtomicOrdering::Monotonic);
  LoadInst *Compared = load(getPtrTy(), Own);
  Compared->setVolatile(true);
  BasicBlock *Same = BB;
  BasicBlock *Other = BasicBlock::Create(Context, "", BB->getParent());
  leaveIf(CreateICmpNE(Expected, Compared), Other);
  BasicBlock *Rest = BB;
  SetInsertPoint(Other);
  Value *Block = LoadBlock();
  BasicBlock *Found = CreateBr(Rest)->getParent();
  SetInsertPoint(Rest);
  PHINode *Either = CreatePHI(getPtrTy(), 2);
  Either->addIncoming(Expected, Same);
  Either->addIncoming(Block, Found);
  return Either;
}

ProbeBuilder::Entered ProbeBuilder::enter(const Target &Machine, Value *Unit,
                                          Value *Key, Value *Slot,
                                          BasicBlock *Slow) {
  LoadInst *Position = nullptr;
  assert((Key || Slot) && "a slot is either handed over or checked");
  if (Key) {
    Value *Gate = load(getInt64Ty(), Unit, offsetof(abi::Unit, Gate));
    leaveIf(CreateIsNull(Gate), Slow);
    // These change with the thread, and behind the optimiser's back.
    Position = load(getPtrTy(), Machine.threadWord(*this, Gate));
    LoadInst *Current = load(getPtrTy(), Position);
    Position->setVolatile(true);
    Current->setVolatile(true);
    if (Slot)
      leaveIf(CreateICmpNE(Slot, Current), Slow);
    else
      Slot = Current;
    Value *Refused = load(getInt32Ty(), Slot, offsetof(abi::Slot, RefusedKeys));
    leaveIf(CreateIsNotNull(CreateAnd(Refused, Key)), Slow);
  }
  leaveIf(countInSlot(Slot), Slow);
  return {follow(Slot, offsetof(abi::Slot, Callee)), Position};
}

} // namespace ppprofiler
