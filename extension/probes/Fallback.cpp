#include "probes/Fallback.h"

#include "analysis/FrontendMarks.h"
#include "analysis/Hooks.h"
#include "analysis/Options.h"
#include "plan/LayoutWriter.h"
#include "probes/ProbeBuilder.h"

using namespace llvm;

namespace ppprofiler {

/// Threads that wrote to one scratch block would slow each other many times
/// over. So there are several, and the stack's address chooses.
static constexpr uint64_t ScratchBlocks = 8;
static constexpr unsigned LogOfUsualStackSize = 23;
static constexpr uint64_t CacheLine = 64;

namespace {

class FallbackWriter : ProbeBuilder {
public:
  FallbackWriter(Function &F, GlobalVariable &Unit)
      : ProbeBuilder(F.getContext()), F(F), Unit(Unit), Event(F.getArg(0)) {}

  void write(uint32_t MostSlots, uint32_t MostCounters);

private:
  BasicBlock *newBlock() { return BasicBlock::Create(Context, "", &F); }
  Value *word(Type *Narrow, Value *Base, int64_t Offset) {
    return CreateZExt(load(Narrow, Base, Offset), getInt64Ty());
  }
  void onlyIf(Value *Condition, function_ref<void()> Body);
  void repeat(Value *Times, function_ref<void(Value *)> Body);
  Value *hook(StringRef Name, size_t Field);
  void callHooks(Value *Enter);
  Value *scratchBlock(uint32_t Slots, uint32_t Counters, Value *Enter);

  Function &F;
  GlobalVariable &Unit;
  Value *Event;
};

} // namespace

void FallbackWriter::onlyIf(Value *Condition, function_ref<void()> Body) {
  BasicBlock *Then = newBlock();
  BasicBlock *After = newBlock();
  CreateCondBr(Condition, Then, After, seldom());
  SetInsertPoint(Then);
  Body();
  if (!BB->getTerminator())
    CreateBr(After);
  SetInsertPoint(After);
}

void FallbackWriter::repeat(Value *Times, function_ref<void(Value *)> Body) {
  BasicBlock *Before = BB;
  BasicBlock *Test = newBlock();
  BasicBlock *Round = newBlock();
  BasicBlock *After = newBlock();
  CreateBr(Test);
  SetInsertPoint(Test);
  PHINode *Index = CreatePHI(getInt64Ty(), 2);
  Index->addIncoming(getInt64(0), Before);
  CreateCondBr(CreateICmpULT(Index, Times), Round, After);
  SetInsertPoint(Round);
  Body(Index);
  Value *Next = CreateAdd(Index, getInt64(1));
  Index->addIncoming(Next, BB);
  CreateBr(Test);
  SetInsertPoint(After);
}

/// The program may or may not define it.
Value *FallbackWriter::hook(StringRef Name, size_t Field) {
  Value *Shared = load(getPtrTy(), &Unit, Field);
  // COFF's linkers differ over weak symbols, so only the runtime has them.
  if (isForWindows(*F.getParent()) || mayBeLinkedByGo() ||
      any_of(*F.getParent(), [](const Function &Each) {
        return Each.hasFnAttribute(MayBeJittedAttribute);
      }))
    return Shared;
  auto *Declared =
      cast<GlobalValue>(F.getParent()
                            ->getOrInsertFunction(Name, getVoidTy(), getPtrTy())
                            .getCallee());
  if (Declared->isDeclaration())
    Declared->setLinkage(GlobalValue::ExternalWeakLinkage);
  return CreateSelect(CreateIsNull(Shared), Declared, Shared);
}

void FallbackWriter::callHooks(Value *Enter) {
  Value *Exit = hook(ExitHookName, offsetof(abi::Unit, ExitHook));
  Value *Layout = CreatePtrAdd(
      Event, CreateNeg(word(getInt32Ty(), Event,
                            offsetof(abi::Event, LayoutDistance))));
  Value *Texts = CreatePtrAdd(
      Layout, word(getInt32Ty(), Layout, offsetof(abi::Layout, TextsOffset)));
  Value *Count = word(getInt16Ty(), Event, offsetof(abi::Event, StepCount));
  repeat(Count, [&](Value *Index) {
    Value *Step = word(getInt32Ty(), CreateGEP(getInt32Ty(), Event, Index),
                       sizeof(abi::Event));
    // A scope has two texts, and a step one bit below the scope.
    Value *Name =
        follow(CreateGEP(getInt32Ty(), Texts, CreateAnd(Step, ~1ULL)));
    Value *Hook = CreateSelect(CreateTrunc(Step, getInt1Ty()), Exit, Enter);
    onlyIf(CreateIsNotNull(Hook), [&] {
      CreateCall(FunctionType::get(getVoidTy(), {getPtrTy()}, false), Hook,
                 {Name});
    });
  });
}

/// Every slot leads back to the block. Two threads may fill it at once, since
/// they write the same, and its position last.
Value *FallbackWriter::scratchBlock(uint32_t Slots, uint32_t Counters,
                                    Value *Enter) {
  uint64_t Below = (uint64_t{Counters} + 1) * sizeof(uint64_t);
  uint64_t Size = alignTo(
      Below + sizeof(abi::BlockHeader) + Slots * sizeof(abi::Slot), CacheLine);
  auto *Space = ArrayType::get(getInt8Ty(), ScratchBlocks * Size);
  GlobalVariable *All =
      defineProbeData(*F.getParent(), Space, false, "__ppp_scratch");
  All->setInitializer(Constant::getNullValue(Space));
  All->setAlignment(Align(CacheLine));

  Value *Stack = CreatePtrToInt(
      CreateIntrinsic(Intrinsic::addressofreturnaddress, {getPtrTy()}, {}),
      getInt64Ty());
  Value *Which =
      CreateAnd(CreateLShr(Stack, LogOfUsualStackSize), ScratchBlocks - 1);
  Value *Start = CreatePtrAdd(All, CreateMul(Which, getInt64(Size)));
  Value *Block = at(Start, Below);
  LoadInst *Position = load(getPtrTy(), Block);
  Position->setAtomic(AtomicOrdering::Acquire);
  onlyIf(CreateIsNull(Position), [&] {
    Value *Count = CreateSelect(CreateIsNull(Enter), getInt64(abi::Unwatched),
                                getInt64(0));
    repeat(getInt64(Slots), [&](Value *Index) {
      Value *Offset = CreateAdd(CreateMul(Index, getInt64(sizeof(abi::Slot))),
                                getInt64(sizeof(abi::BlockHeader)));
      Value *Slot = CreatePtrAdd(Block, Offset);
      store(CreateTrunc(CreateNeg(Offset), getInt32Ty()), Slot,
            offsetof(abi::Slot, Callee));
      store(Count, Slot, offsetof(abi::Slot, Count));
    });
    store(Start, Block)->setAtomic(AtomicOrdering::Release);
  });
  return Block;
}

void FallbackWriter::write(uint32_t MostSlots, uint32_t MostCounters) {
  SetInsertPoint(newBlock());
  Value *Kind = load(getInt8Ty(), Event, offsetof(abi::Event, Kind));
  auto Is = [&](abi::EventKind Which) {
    return CreateICmpEQ(Kind, getInt8(static_cast<uint8_t>(Which)));
  };
  onlyIf(Is(abi::EventKind::Request),
         [&] { CreateRet(ConstantPointerNull::get(getPtrTy())); });
  Value *Enter = hook(EnterHookName, offsetof(abi::Unit, EnterHook));
  onlyIf(CreateIsNotNull(Enter), [&] { callHooks(Enter); });
  onlyIf(Is(abi::EventKind::Steps), [&] { CreateRet(F.getArg(1)); });
  CreateRet(scratchBlock(MostSlots, MostCounters, Enter));
}

void writeFallback(Function &F, GlobalVariable &Unit, uint32_t MostSlots,
                   uint32_t MostCounters) {
  assert(F.empty() && F.arg_size() == 3 && "not an empty stub");
  F.addFnAttr(Attribute::OptimizeForSize);
  FallbackWriter(F, Unit).write(MostSlots, MostCounters);
}

} // namespace ppprofiler
