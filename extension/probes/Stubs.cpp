#include "probes/Stubs.h"

#include "analysis/FrontendFacts.h"
#include "analysis/Options.h"
#include "analysis/Unwinding.h"
#include "plan/LayoutWriter.h"
#include "probes/Fallback.h"

#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ppprofiler {

static constexpr StringLiteral PersonalityName = "__ppp_probe_personality";

static Function *defineStub(Module &M, FunctionType *Type, const Twine &Name) {
  Function *F = Function::createWithDefaultAttr(
      Type, GlobalValue::InternalLinkage, 0, Name, &M);
  // The handler reads the frame pointer of the function that calls the stub.
  F->removeFnAttr("frame-pointer");
  F->setUWTableKind(UWTableKind::Async);
  for (Attribute::AttrKind Kind : {Attribute::NoInline, Attribute::NoProfile,
                                   Attribute::NoSanitizeCoverage,
                                   Attribute::DisableSanitizerInstrumentation})
    F->addFnAttr(Kind);
  F->setDoesNotThrow();
  setStage(*F, Stage::Finished);
  return F;
}

static Function *defineEventStub(Module &M, const Target &Machine,
                                 const Twine &Name,
                                 CallingConv::ID Convention) {
  Type *Pointer = PointerType::getUnqual(M.getContext());
  Function *F = defineStub(
      M, FunctionType::get(Pointer, {Pointer, Pointer, Pointer}, false), Name);
  F->setCallingConv(Convention);
  F->setPrefixData(
      ConstantInt::get(Type::getInt64Ty(M.getContext()), abi::StubMark));
  if (Convention == CallingConv::PreserveMost &&
      !Machine.nestRegister().empty())
    F->addParamAttr(0, Attribute::Nest);
  return F;
}

static CallInst *callLike(ProbeBuilder &Builder, Function &Callee,
                          ArrayRef<Value *> Arguments) {
  CallInst *Call = Builder.CreateCall(&Callee, Arguments);
  Call->setCallingConv(Callee.getCallingConv());
  if (Callee.hasParamAttribute(0, Attribute::Nest))
    Call->addParamAttr(0, Attribute::Nest);
  Call->setNoSanitizeMetadata();
  return Call;
}

GlobalVariable *Stubs::unit() {
  if (!Unit) {
    Type *Words = ArrayType::get(Type::getInt32Ty(M.getContext()),
                                 sizeof(abi::Unit) / sizeof(uint32_t));
    Unit = defineProbeData(M, Words, false, "__ppp_unit");
    Unit->setSection(isForWindows(M) ? PPPROFILER_COFF_UNITS
                                     : PPPROFILER_UNITS_SECTION);
    Unit->setExternallyInitialized(true);
    // Link-time optimisation would split it into its fields.
    appendToCompilerUsed(M, Unit);
  }
  return Unit;
}

/// Ends the builder's block in Caller, which is a stub. The stub returns the
/// answer, unless GoOn ends the blocks that have it.
void Stubs::callOut(ProbeBuilder &Builder, Function &Caller, Value *Context,
                    function_ref<void(Value *)> GoOn) {
  auto Return = [&](Value *Answer) { Builder.CreateRet(Answer); };
  if (!GoOn)
    GoOn = Return;
  if (!Fallback)
    Fallback = defineEventStub(M, Machine, "__ppp_probe_fallback",
                               CallingConv::PreserveMost);
  Type *Pointer = Builder.getPtrTy();
  Value *Handler = Builder.load(Pointer, unit(), offsetof(abi::Unit, Handler));
  BasicBlock *With = BasicBlock::Create(M.getContext(), "", &Caller);
  BasicBlock *Without = BasicBlock::Create(M.getContext(), "", &Caller);
  Builder.CreateCondBr(Builder.CreateIsNull(Handler), Without, With,
                       Builder.seldom());

  SmallVector<Value *, 4> Arguments = {Caller.getArg(0), Context,
                                       Caller.getArg(2)};
  Builder.SetInsertPoint(Without);
  GoOn(callLike(Builder, *Fallback, Arguments));

  Builder.SetInsertPoint(With);
  Arguments.push_back(Builder.CreateIntrinsic(Intrinsic::addressofreturnaddress,
                                              {Pointer}, {}));
  CallInst *Call = Builder.CreateCall(
      FunctionType::get(Pointer, SmallVector<Type *, 4>(4, Pointer), false),
      Handler, Arguments);
  Call->setCallingConv(CallingConv::PreserveMost);
  if (!Machine.nestRegister().empty())
    Call->addParamAttr(0, Attribute::Nest);
  // Control Flow Guard's dispatcher would overwrite the event's register.
  if (isForWindows(M))
    Call->addFnAttr(Attribute::get(M.getContext(), "guard_nocf"));
  // Link-time optimisation would make it a jump, from a frame that is gone.
  if (!Machine.pushesReturnAddress())
    Call->setTailCallKind(CallInst::TCK_NoTail);
  GoOn(Call);
}

/// The slot in Block of an event that a stub is given.
static Value *slotOfEvent(ProbeBuilder &Builder, Value *Event, Value *Block) {
  Value *Index =
      Builder.load(Builder.getInt32Ty(), Event, offsetof(abi::Event, Slot));
  return Builder.CreateGEP(
      ArrayType::get(Builder.getInt8Ty(), sizeof(abi::Slot)),
      Builder.slot(Block, 0), Builder.CreateZExt(Index, Builder.getInt64Ty()));
}

/// While the slot is watched, the handler gets each time by itself. The rest go
/// into the slot's count at once.
void Stubs::repeatSteps(ProbeBuilder &Builder, Function &F) {
  auto NewBlock = [&] { return BasicBlock::Create(M.getContext(), "", &F); };
  BasicBlock *Test = NewBlock();
  BasicBlock *Look = NewBlock();
  BasicBlock *All = NewBlock();
  BasicBlock *One = NewBlock();
  BasicBlock *Done = NewBlock();
  Value *Times = Builder.CreatePtrToInt(F.getArg(2), Builder.getInt64Ty());
  Builder.CreateBr(Test);

  Builder.SetInsertPoint(Test);
  PHINode *Block = Builder.CreatePHI(Builder.getPtrTy(), 3);
  PHINode *Left = Builder.CreatePHI(Builder.getInt64Ty(), 3);
  Block->addIncoming(F.getArg(1), &F.getEntryBlock());
  Left->addIncoming(Times, &F.getEntryBlock());
  Builder.CreateCondBr(Builder.CreateIsNull(Left), Done, Look);

  // Adding all that are left, round after round, could reach the count's top
  // bit.
  Builder.SetInsertPoint(Look);
  Value *Slot = slotOfEvent(Builder, F.getArg(0), Block);
  Builder.CreateCondBr(Builder.isWatched(Slot), One, All);
  Builder.SetInsertPoint(All);
  Builder.CreateCondBr(Builder.countInSlot(Slot, Left), One, Done);

  Builder.SetInsertPoint(One);
  Value *Fewer = Builder.CreateSub(Left, Builder.getInt64(1));
  callOut(Builder, F, Block, [&](Value *Answer) {
    Block->addIncoming(Answer, Builder.GetInsertBlock());
    Left->addIncoming(Fewer, Builder.GetInsertBlock());
    Builder.CreateBr(Test);
  });
  Builder.SetInsertPoint(Done);
  Builder.CreateRet(Block);
}

static StringRef nameOf(Stub Which) {
  switch (Which) {
  case Stub::CallOut:
    return "__ppp_probe_call_out";
  case Stub::Entry:
    return "__ppp_probe_enter";
  case Stub::DirectEntry:
    return "__ppp_probe_enter_directly";
  case Stub::FlatEntry:
    return "__ppp_probe_enter_flat";
  case Stub::CountedSteps:
    return "__ppp_probe_count_steps";
  case Stub::Steps:
    return "__ppp_probe_steps";
  case Stub::RepeatedSteps:
    return "__ppp_probe_repeat_steps";
  }
  llvm_unreachable("every stub has a name");
}

Function *Stubs::get(Stub Which, CallingConv::ID Convention) {
  Function *&F = Made[{Which, Convention}];
  if (F)
    return F;
  F = defineEventStub(M, Machine, nameOf(Which), Convention);
  ProbeBuilder Builder(M.getContext());
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  if (Which == Stub::CallOut) {
    callOut(Builder, *F, F->getArg(1));
    return F;
  }
  if (Which == Stub::RepeatedSteps) {
    repeatSteps(Builder, *F);
    return F;
  }

  BasicBlock *Slow = BasicBlock::Create(M.getContext(), "slow", F);
  Value *Context = F->getArg(1);
  auto Field = [&](size_t Offset) {
    return Builder.load(Builder.getInt32Ty(), F->getArg(0), Offset);
  };
  if (Which == Stub::Entry) {
    Builder.CreateRet(Builder
                          .enter(Machine, unit(),
                                 Field(offsetof(abi::Event, Key)), nullptr,
                                 Slow)
                          .Block);
  } else if (Which == Stub::DirectEntry) {
    Builder.CreateRet(
        Builder.enter(Machine, unit(), nullptr, Context, Slow).Block);
  } else if (Which == Stub::FlatEntry) {
    Context = unit();
    Builder.CreateRet(Builder.findFlatBlock(
        Machine, unit(),
        Builder.CreateZExt(Field(offsetof(abi::Event, Cell)),
                           Builder.getInt64Ty()),
        Slow));
  } else {
    Value *Slot = slotOfEvent(Builder, F->getArg(0), Context);
    BasicBlock *Done = BasicBlock::Create(M.getContext(), "", F);
    Builder.CreateCondBr(Which == Stub::Steps ? Builder.isWatched(Slot)
                                              : Builder.countInSlot(Slot),
                         Slow, Done, Builder.seldom());
    Builder.SetInsertPoint(Done);
    Builder.CreateRet(Context);
  }
  Builder.SetInsertPoint(Slow);
  callOut(Builder, *F, Context);
  return F;
}

CallInst *Stubs::call(ProbeBuilder &Builder, Stub Which, Value *Event,
                      Value *Context, Value *Argument) {
  // Unoptimised code has nothing in registers, and its fast instruction
  // selector knows only the usual convention.
  bool IsPlain = Builder.GetInsertBlock()->getParent()->hasOptNone();
  Function *Callee =
      get(Which, IsPlain ? CallingConv::C : CallingConv::PreserveMost);
  Value *Unused = UndefValue::get(Builder.getPtrTy());
  return callLike(
      Builder, *Callee,
      {Event, Context ? Context : Unused, Argument ? Argument : Unused});
}

Constant *Stubs::personality() {
  if (isForWindows(M) || mayBeLinkedByGo()) {
    if (!LinkedPersonality)
      LinkedPersonality =
          isForWindows(M) ? linkedSehPersonality(M) : personalityInUse(M);
    return *LinkedPersonality;
  }
  // Link-time optimisation inlines only between functions of one personality.
  if (isForLinkTimeOptimization(M))
    if (Constant *InUse = personalityInUse(M))
      return InUse;
  if (Function *Existing = M.getFunction(PersonalityName))
    return Existing;
  if (!personalityInUse(M))
    makeUnwinderOptional(M);

  ProbeBuilder Builder(M.getContext());
  Type *Int32 = Builder.getInt32Ty();
  Type *Pointer = Builder.getPtrTy();
  auto *Type = FunctionType::get(
      Int32, {Int32, Int32, Builder.getInt64Ty(), Pointer, Pointer}, false);
  Function *F = defineStub(M, Type, PersonalityName);
  F->setLinkage(GlobalValue::LinkOnceAnyLinkage);
  F->setVisibility(GlobalValue::HiddenVisibility);
  F->setComdat(M.getOrInsertComdat(PersonalityName));
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  // Either may be missing. C's comes first, as C++'s terminates a thread that
  // is cancelled between calls.
  SmallVector<Value *, 5> Arguments(make_pointer_range(F->args()));
  for (StringRef Name : {"__gcc_personality_v0", "__gxx_personality_v0"}) {
    Function *Real = declareWeakly(M, Name);
    BasicBlock *Present = BasicBlock::Create(M.getContext(), "", F);
    BasicBlock *Missing = BasicBlock::Create(M.getContext(), "", F);
    Builder.CreateCondBr(Builder.CreateIsNull(Real), Missing, Present);
    Builder.SetInsertPoint(Present);
    Builder.CreateRet(Builder.CreateCall(Type, Real, Arguments));
    Builder.SetInsertPoint(Missing);
  }
  constexpr unsigned ContinueUnwinding = 8;
  Builder.CreateRet(Builder.getInt32(ContinueUnwinding));
  return F;
}

uint32_t Stubs::serve(const CodePlan &Plan) {
  assert((!Unit || !Unit->hasInitializer()) &&
         "the unit has its sizes, which may not fit this plan");
  assert((Plan.IsFlat || Cells == 0) &&
         "an object has either flat code or none");
  MostSlots = std::max<uint32_t>(MostSlots, Plan.Slots.size());
  MostCounters = std::max(MostCounters, Plan.CounterCount);
  return Plan.IsFlat ? Cells++ : 0;
}

/// The unit's words, with its Build leading to that text.
static Constant *withBuild(GlobalVariable &Unit, ArrayRef<uint32_t> Words,
                           StringRef Build) {
  auto *Whole = cast<ArrayType>(Unit.getValueType());
  SmallVector<Constant *> Fields;
  for (uint32_t Word : Words)
    Fields.push_back(ConstantInt::get(Whole->getElementType(), Word));
  constexpr size_t Offset = offsetof(abi::Unit, Build);
  if (!Build.empty())
    Fields[Offset / sizeof(uint32_t)] =
        relative(Unit, Offset, *defineText(*Unit.getParent(), Build));
  return ConstantArray::get(Whole, Fields);
}

void Stubs::finish() {
  std::string Build = takeBuild(M);
  if (!Unit)
    return;
  std::array<uint32_t, sizeof(abi::Unit) / sizeof(uint32_t)> Words = {};
  Words[offsetof(abi::Unit, MostSlots) / sizeof(uint32_t)] = MostSlots;
  Words[offsetof(abi::Unit, MostCounters) / sizeof(uint32_t)] = MostCounters;
  Words[offsetof(abi::Unit, Cells) / sizeof(uint32_t)] = Cells;
  Words[offsetof(abi::Unit, Magic) / sizeof(uint32_t)] = abi::UnitMagic;
  Unit->setInitializer(withBuild(*Unit, Words, Build));
  if (Fallback)
    writeFallback(*Fallback, *Unit, MostSlots, MostCounters);
}

} // namespace ppprofiler
