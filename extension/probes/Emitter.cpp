#include "probes/Emitter.h"

#include "analysis/Calls.h"
#include "analysis/FrontendMarks.h"
#include "analysis/Hooks.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ppprofiler {

Emitter::Emitter(Function &F, const CodePlan &Plan, LayoutWriter &Layouts,
                 Stubs &Shared)
    : F(F), Plan(Plan), Shared(Shared), Form(F, Plan),
      Layout(Layouts.write(F, Plan, Shared.serve(Plan))),
      Builder(F.getContext()) {
  Shared.target().prepareForCalls(F);
}

void Emitter::label(uint32_t Place) {
  if (!Plan.Labels.empty())
    Builder.label(Layout.label(Place));
}

void Emitter::emitLabels() {
  for (const PlannedLabel &Each : Plan.Labels) {
    Instruction &Before = Each.Before ? *Each.Before
                          : Each.Block->isEntryBlock()
                              ? *Each.Block->getFirstNonPHIOrDbgOrAlloca()
                              : *Each.Block->getFirstInsertionPt();
    Builder.moveBefore(Before);
    label(Each.Place);
  }
}

Instruction &Emitter::moveToPrologue() {
  // Fixed allocas must stay in the entry block, which is about to be split.
  BasicBlock &Entry = F.getEntryBlock();
  Instruction *First = &*Entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &I : make_early_inc_range(
           make_range(std::next(First->getIterator()), Entry.end())))
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && Local->isStaticAlloca())
      Local->moveBefore(Entry, First->getIterator());

  Builder.moveBefore(*First);
  // With no line the probe is part of the prologue, so that a breakpoint on the
  // function stops after the arguments are in place.
  if (DISubprogram *Scope = F.getSubprogram())
    Builder.SetCurrentDebugLocation(
        DILocation::get(F.getContext(), 0, 0, Scope));
  return *First;
}

bool Emitter::addByAssembly(Value *Counter, Value *Amount) {
  return !F.hasFnAttribute(MayBeJittedAttribute) &&
         Shared.target().addAtOnce(Builder, Counter, Amount);
}

void Emitter::add(Value *Counter, Value *Amount) {
  if (!Plan.IsFlat || !F.hasOptNone() || !addByAssembly(Counter, Amount))
    Builder.addTo(Counter, Amount);
}

void Emitter::emitAdditions() {
  for (const PlannedAddition &Each : Plan.Additions) {
    assert(Each.Counter < Plan.CounterCount &&
           "the probe would write outside its block");
    Builder.moveBefore(*Each.Before);
    add(Builder.counter(block(), Each.Counter),
        Each.Amount ? Each.Amount : Builder.getInt64(1));
  }
}

void Emitter::countBytes(const PlannedSite &Site) {
  if (!Site.Bytes)
    return;
  auto Argument = [&](int Index) {
    return Builder.CreateZExtOrTrunc(Site.Call->getArgOperand(Index),
                                     Builder.getInt64Ty());
  };
  Value *Bytes = Argument(Site.Known.Size);
  if (Site.Known.Elements != LibraryFunction::None)
    Bytes = Builder.CreateMul(Bytes, Argument(Site.Known.Elements));
  add(Builder.counter(block(), abi::indexOfSource(Site.Bytes)), Bytes);
}

/// Looks into glibc's objects; null for one that is always to be reported. A
/// wrong answer costs a wait its name, or a few nanoseconds.
static Value *isContended(ProbeBuilder &Builder, Contention When,
                          Value *Object) {
  auto Peek = [&](Type *Field, int64_t Offset) {
    LoadInst *Seen = Builder.load(Field, Object, Offset);
    Seen->setAtomic(AtomicOrdering::Monotonic);
    return Seen;
  };
  auto Word = [&](int64_t Offset) {
    return Peek(Builder.getInt32Ty(), Offset);
  };
  constexpr int64_t MutexOwner = 8;
  // A read-write lock's first word has the number of readers above three flags.
  constexpr uint32_t WriteLocked = 2;
  constexpr uint32_t OneReader = 8;
  constexpr int64_t WritersFutex = 12;
  constexpr uint32_t FutexUsed = 2;

  switch (When) {
  case Contention::Never:
  case Contention::Always:
    break;
  case Contention::MutexIsTaken:
    return Builder.CreateIsNotNull(Word(MutexOwner));
  case Contention::MutexIsAwaited: {
    // A robust or inheriting mutex has its owner's id there, and a sign.
    Value *State = Word(0);
    return Builder.CreateOr(Builder.CreateICmpEQ(State, Builder.getInt32(2)),
                            Builder.CreateIsNeg(State));
  }
  case Contention::ReaderIsKeptOut:
    return Builder.CreateIsNotNull(Builder.CreateAnd(Word(0), WriteLocked));
  case Contention::WriterIsKeptOut:
    return Builder.CreateICmpUGE(Word(0), Builder.getInt32(WriteLocked));
  case Contention::SharedLockIsAwaited: {
    Value *State = Word(0);
    Value *HasWriter =
        Builder.CreateIsNotNull(Builder.CreateAnd(State, WriteLocked));
    Value *HasReaders =
        Builder.CreateICmpUGE(State, Builder.getInt32(OneReader));
    Value *HasMoreWriters = Builder.CreateIsNotNull(
        Builder.CreateAnd(Word(WritersFutex), FutexUsed));
    return Builder.CreateOr(Builder.CreateAnd(HasWriter, HasReaders),
                            HasMoreWriters);
  }
  case Contention::StreamIsEmpty: {
    // The bounds of a FILE's unread bytes.
    Value *Next = Peek(Builder.getPtrTy(), 8);
    return Builder.CreateICmpUGE(Next, Peek(Builder.getPtrTy(), 16));
  }
  }
  return nullptr;
}

CallInst *Emitter::requestIf(Contention When, EventIndex Which, Value *Object) {
  Value *Condition = isContended(Builder, When, Object);
  CallInst *Told = request(Which, Object);
  if (Condition)
    Guards[Told] = {Condition, ConstantPointerNull::get(Builder.getPtrTy())};
  return Told;
}

void Emitter::emitRequestsAround(const PlannedSite &Site) {
  const LibraryFunction &Known = Site.Known;
  if (!Known.makesRequests())
    return;
  Builder.moveBefore(*Site.Call);
  Value *Argument = Known.Argument == LibraryFunction::None
                        ? Builder.getInt64(Known.Constant)
                        : Site.Call->getArgOperand(Known.Argument);
  if (!Argument->getType()->isPointerTy())
    Argument = Builder.CreateIntToPtr(Argument, Builder.getPtrTy());
  if (Site.Before != NoIndex)
    request(Site.Before, Argument);
  if (Site.Release != NoIndex)
    requestIf(Known.Wakes, Site.Release,
              Site.Call->getArgOperand(Known.Released));
  CallInst *Begun = Site.WaitBegin == NoIndex
                        ? nullptr
                        : requestIf(Known.Blocks, Site.WaitBegin, Argument);
  if (!Begun && Site.After == NoIndex)
    return;

  Value *Nothing = ConstantPointerNull::get(Builder.getPtrTy());
  Builder.moveBefore(*pointAfter(*Site.Call));
  Builder.SetCurrentDebugLocation(locationFor(*Site.Call));
  if (Begun) {
    Value *HasBegun = Builder.CreateIsNotNull(Begun);
    Guards[request(Site.WaitEnd, Begun)] = {HasBegun, Nothing};
  }
  if (Site.After == NoIndex)
    return;
  // The first return of setjmp is an ordinary one.
  Value *HasJumped = Site.Call->hasFnAttr(Attribute::ReturnsTwice) &&
                             Site.Call->getType()->isIntegerTy()
                         ? Builder.CreateIsNotNull(Site.Call)
                         : nullptr;
  CallInst *Told = request(Site.After, Argument);
  if (HasJumped)
    Guards[Told] = {HasJumped, Nothing};
}

void Emitter::guard(Instruction &Call) {
  assert(Guards.contains(&Call) && !UnwindTargets.contains(&Call) &&
         "only calls to stubs are guarded, and those never throw");
  const Guard &Test = Guards.find(&Call)->second;
  BasicBlock *Without = Call.getParent();
  Instruction *Then = SplitBlockAndInsertIfThen(
      Test.Condition, Call.getIterator(), false, Builder.seldom());
  BasicBlock *With = Then->getParent();
  BasicBlock *Tail = Call.getParent();
  Call.moveBefore(*With, Then->getIterator());
  if (Call.use_empty())
    return;
  assert(Test.Skipped && "a result is needed where the call is skipped");
  PHINode *Result =
      IRBuilder<>(Tail, Tail->begin()).CreatePHI(Call.getType(), 2);
  Call.replaceAllUsesWith(Result);
  Result->addIncoming(&Call, With);
  Result->addIncoming(Test.Skipped, Without);
}

void Emitter::finish() {
  for (const PlannedRequest &Request : Plan.Requests) {
    assert(Request.Call->use_empty() && "the request was not emitted");
    auto *Invoke = dyn_cast<InvokeInst>(Request.Call);
    (Invoke ? changeToCall(Invoke) : Request.Call)->eraseFromParent();
  }
  SmallVector<Instruction *> Points;
  for (BasicBlock &Each : F)
    for (Instruction &I : Each)
      if (isa<CallInst>(I) &&
          (Guards.contains(&I) || UnwindTargets.contains(&I)))
        Points.push_back(&I);
  assert(Points.size() == Guards.size() + UnwindTargets.size() &&
         "a call that awaits its guard or its pad is gone");
  for (Instruction *Call : reverse(Points)) {
    if (BasicBlock *Pad = UnwindTargets.lookup(Call))
      changeToInvokeAndSplitBasicBlock(cast<CallInst>(Call), Pad);
    else
      guard(*Call);
  }
}

} // namespace ppprofiler
