#include "probes/EmitProbes.h"

#include "analysis/Calls.h"
#include "analysis/Hooks.h"
#include "analysis/Loops.h"
#include "analysis/Options.h"
#include "analysis/TailCalls.h"
#include "analysis/Unwinding.h"
#include "probes/Forms.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace ppprofiler {

/// With more, each is only a jump, as a second copy would double the function.
static constexpr size_t MaxTailCallsThatStay = 256;

namespace {

/// It first adds straight code, and splits blocks last, from the end backwards.
/// Each split then moves few instructions, however long the block.
class Emitter {
public:
  Emitter(Function &F, const CodePlan &Plan, LayoutWriter &Layouts,
          Stubs &Shared)
      : F(F), Plan(Plan), Shared(Shared), Form(F, Plan),
        Layout(Layouts.write(F, Plan,
                             Form.isEntryInline() ? 0 : abi2::EventAtTop)),
        Builder(F.getContext()) {}

  void run();

private:
  /// A call to a stub that is to run only if its condition holds. Its result is
  /// otherwise Skipped.
  struct Guard {
    Value *Condition = nullptr;
    Value *Skipped = nullptr;
  };

  /// The copy of a call that is a jump, and the branch that leads to either.
  /// Both are null for any other call.
  struct TailCall {
    CallBase *Jump = nullptr;
    Instruction *Fork = nullptr;
  };

  void emitEntry();
  void emitEvent(EventIndex Which, bool IsInline);
  TailCall copyAsJump(const PlannedSite &Site);
  void chooseJump(const PlannedSite &Site, TailCall Both, bool AlwaysJumps);
  void emitSite(const PlannedSite &Site, TailCall Both);
  void emitCounts(const PlannedSite &Site);
  void emitRequestsAround(const PlannedSite &Site);
  void emitRequest(const PlannedRequest &Request);
  BasicBlock *cleanupPad(EventIndex Exit);
  void splitBlocks();

  Value *block() {
    return ChangingBlock ? Builder.load(Builder.getPtrTy(), ChangingBlock)
                         : Block;
  }
  void setPosition(Value *Slot);
  void add(PlannedCount Count, Value *Amount);
  CallInst *request(EventIndex Which, Value *Argument) {
    return Shared.call(Builder, Stub::CallOut, Layout.event(Which), block(),
                       Argument);
  }

  Function &F;
  const CodePlan &Plan;
  Stubs &Shared;
  Forms Form;
  WrittenLayout Layout;
  ProbeBuilder Builder;
  Value *Block = nullptr;
  Value *Position = nullptr;
  /// These hold the two, in a function whose requests change them.
  AllocaInst *ChangingBlock = nullptr;
  AllocaInst *ChangingPosition = nullptr;
  SmallVector<std::pair<CallBase *, Value *>> Hints;
  DenseMap<Instruction *, Guard> Guards;
  DenseMap<Instruction *, BasicBlock *> UnwindTargets;
  DenseMap<EventIndex, BasicBlock *> CleanupPads;
  /// In the one block that all cleanup pads lead to.
  PHINode *PassingException = nullptr;
  PHINode *ExitOfException = nullptr;
};

} // namespace

void Emitter::setPosition(Value *Slot) {
  if (omits(Part::Positions))
    return;
  // A signal handler reads it, and so do callees that seem to read nothing.
  Value *Where = ChangingPosition
                     ? Builder.load(Builder.getPtrTy(), ChangingPosition)
                     : Position;
  Builder.store(Slot, Where)->setVolatile(true);
}

void Emitter::add(PlannedCount Count, Value *Amount) {
  if (Count.IsAddedHere && !omits(Part::Counters))
    Builder.addToCounter(block(), abi2::indexOfSource(Count.From), Amount);
}

/// Gives the first instruction after all fixed allocas, which must stay in the
/// entry block.
static Instruction &gatherAllocas(BasicBlock &Entry) {
  Instruction *First = &*Entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &I : make_early_inc_range(
           make_range(std::next(First->getIterator()), Entry.end())))
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && Local->isStaticAlloca())
      Local->moveBefore(Entry, First->getIterator());
  return *First;
}

void Emitter::emitEntry() {
  BasicBlock &Head = F.getEntryBlock();
  if (Plan.ChangesBlock)
    for (AllocaInst **Variable : {&ChangingBlock, &ChangingPosition})
      *Variable =
          IRBuilder<>(&Head, Head.begin()).CreateAlloca(Builder.getPtrTy());
  Instruction &First = gatherAllocas(Head);
  Builder.moveBefore(First);
  // With no line the probe is part of the prologue, so that a breakpoint on the
  // function stops after the arguments are in place.
  if (DISubprogram *Scope = F.getSubprogram())
    Builder.SetCurrentDebugLocation(
        DILocation::get(F.getContext(), 0, 0, Scope));
  DebugLoc Prologue = Builder.getCurrentDebugLocation();

  bool IsDirect = Plan.entry().Kind == abi2::EventKind::DirectEntry;
  Value *Handed = IsDirect ? F.getArg(F.arg_size() - 1) : nullptr;
  auto Call = [&](Stub Which) {
    return Shared.call(
        Builder, Which, Layout.event(0),
        IsDirect ? Handed
                 : Builder.CreateIntrinsic(Intrinsic::returnaddress, {},
                                           {Builder.getInt32(0)}));
  };
  if (!Form.isEntryInline()) {
    Block = Call(IsDirect ? Stub::DirectEntry : Stub::Entry);
  } else {
    BasicBlock *Body = Head.splitBasicBlock(&First, "ppp.body");
    BasicBlock *Slow = BasicBlock::Create(F.getContext(), "ppp.enter", &F);
    Head.getTerminator()->eraseFromParent();
    Builder.SetInsertPoint(&Head);
    Value *Slot = IsDirect || omits(Part::Hints)
                      ? Handed
                      : Builder.takeHint(Shared.target());
    auto Found = Builder.enter(
        Shared.target(), Shared.unit(),
        IsDirect ? nullptr : Builder.getInt32(Layout.Key), Slot, Slow);
    BasicBlock *Fast = Builder.CreateBr(Body)->getParent();
    Builder.SetInsertPoint(Slow);
    // The stub tries again with no hint.
    Value *Given = Call(IsDirect ? Stub::CallOut : Stub::Entry);
    Value *GivenPosition =
        Found.Position ? Builder.load(Builder.getPtrTy(), Given) : nullptr;
    Builder.CreateBr(Body);
    Builder.SetInsertPoint(Body, Body->begin());
    Builder.SetCurrentDebugLocation(Prologue);
    PHINode *Either = Builder.CreatePHI(Builder.getPtrTy(), 2, "ppp.block");
    Either->addIncoming(Found.Block, Fast);
    Either->addIncoming(Given, Slow);
    if (GivenPosition) {
      PHINode *Where = Builder.CreatePHI(Builder.getPtrTy(), 2, "ppp.position");
      Where->addIncoming(Found.Position, Fast);
      Where->addIncoming(GivenPosition, Slow);
      Position = Where;
    }
    Block = Either;
  }
  // After a fork the block is zeros, so this cannot wait until it is needed.
  if (!Position)
    Position = Builder.load(Builder.getPtrTy(), Block,
                            offsetof(abi2::BlockHeader, Position));
  if (Plan.ChangesBlock) {
    Builder.store(Block, ChangingBlock);
    Builder.store(Position, ChangingPosition);
  }
  if (Plan.entry().Number != NoIndex)
    setPosition(Builder.slot(Block, Plan.entry().Number));
}

void Emitter::emitEvent(EventIndex Which, bool IsInline) {
  const PlannedEvent &Event = Plan.Events[Which];
  if (omits(Part::Exits) && !Event.enters())
    return;
  Value *Now = block();
  Stub Called = Event.enters() ? Stub::CountedSteps : Stub::Steps;
  Value *IsWatched = nullptr;
  if (IsInline) {
    Value *Slot = Builder.slot(Now, Event.Number);
    IsWatched =
        Event.enters() ? Builder.countInSlot(Slot) : Builder.isWatched(Slot);
    Called = Stub::CallOut;
  }
  CallInst *Call = Shared.call(Builder, Called, Layout.event(Which), Now);
  if (IsWatched)
    Guards[Call] = {IsWatched, Now};
  if (ChangingBlock)
    Builder.store(Call, ChangingBlock);
}

/// A tail call stays a call while the runtime wants to see the exit after it.
/// It never does for a function that is on the stack twice, so a chain of them
/// keeps at most one frame for each distinct function.
Emitter::TailCall Emitter::copyAsJump(const PlannedSite &Site) {
  std::optional<ReturnPath> Path =
      ReturnPath::after(*cast<CallInst>(Site.Call));
  if (!Path)
    return {};
  BasicBlock *Head = Site.Call->getParent();
  BasicBlock *Jump =
      BasicBlock::Create(F.getContext(), "ppp.jump", &F, Head->getNextNode());
  CallInst *Copy = Path->copyInto(*Jump);
  Head->splitBasicBlock(Site.Call);
  return {Copy, Head->getTerminator()};
}

void Emitter::chooseJump(const PlannedSite &Site, TailCall Both,
                         bool AlwaysJumps) {
  BasicBlock *Jump = Both.Jump->getParent();
  Builder.moveBefore(*Both.Fork);
  if (!AlwaysJumps) {
    // The slot of its exit is watched for as long as the frame is kept.
    if (Form.isEntryInline()) {
      BasicBlock *Watched = BasicBlock::Create(F.getContext(), "", &F);
      Builder.CreateCondBr(Builder.isWatched(Builder.slot(
                               block(), Plan.Events[Site.Jump].Number)),
                           Watched, Jump, Builder.seldom());
      Builder.SetInsertPoint(Watched);
    }
    BasicBlock *Leave = BasicBlock::Create(F.getContext(), "", &F);
    Builder.CreateCondBr(Builder.CreateIsNotNull(Builder.load(
                             Builder.getInt64Ty(), block(),
                             offsetof(abi2::BlockHeader, KeepsFrame))),
                         Site.Call->getParent(), Leave);
    Builder.SetInsertPoint(Leave);
  }
  emitEvent(Site.Jump, /*IsInline=*/false);
  Builder.CreateBr(Jump);
  Both.Fork->eraseFromParent();
}

void Emitter::emitCounts(const PlannedSite &Site) {
  add(Site.Calls, Builder.getInt64(1));
  if (!Site.Bytes.IsAddedHere)
    return;
  auto Argument = [&](int Index) {
    return Builder.CreateZExtOrTrunc(Site.Call->getArgOperand(Index),
                                     Builder.getInt64Ty());
  };
  Value *Bytes = Argument(Site.Known.Size);
  if (Site.Known.Elements != LibraryFunction::None)
    Bytes = Builder.CreateMul(Bytes, Argument(Site.Known.Elements));
  add(Site.Bytes, Bytes);
}

/// Both layouts are part of glibc's ABI. The first word of a mutex is zero
/// while it is free; a FILE has the bounds of its unread bytes at 8 and 16.
static Value *mayBlockNow(ProbeBuilder &Builder, const PlannedSite &Site) {
  if (Site.Known.Blocks == BlocksIf::Always)
    return nullptr;
  Value *Object = Site.Call->getArgOperand(0);
  auto Peek = [&](Type *Field, int64_t Offset) {
    LoadInst *Seen = Builder.load(Field, Object, Offset);
    Seen->setAtomic(AtomicOrdering::Monotonic);
    return Seen;
  };
  if (Site.Known.Blocks == BlocksIf::MutexIsTaken)
    return Builder.CreateIsNotNull(Peek(Builder.getInt32Ty(), 0));
  Value *Next = Peek(Builder.getPtrTy(), 8);
  return Builder.CreateICmpUGE(Next, Peek(Builder.getPtrTy(), 16));
}

void Emitter::emitRequestsAround(const PlannedSite &Site) {
  if (Site.Before == NoIndex && Site.After == NoIndex &&
      Site.WaitBegin == NoIndex)
    return;
  Builder.moveBefore(*Site.Call);
  Value *Argument = Site.Known.Argument == LibraryFunction::None
                        ? Builder.getInt64(Site.Known.Constant)
                        : Site.Call->getArgOperand(Site.Known.Argument);
  if (!Argument->getType()->isPointerTy())
    Argument = Builder.CreateIntToPtr(Argument, Builder.getPtrTy());
  if (Site.Before != NoIndex)
    request(Site.Before, Argument);
  Value *Nothing = ConstantPointerNull::get(Builder.getPtrTy());
  CallInst *Begun = nullptr;
  if (Site.WaitBegin != NoIndex) {
    Value *Condition = mayBlockNow(Builder, Site);
    Begun = request(Site.WaitBegin, Argument);
    if (Condition)
      Guards[Begun] = {Condition, Nothing};
  }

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

void Emitter::emitSite(const PlannedSite &Site, TailCall Both) {
  CallBase &Call = *Site.Call;
  CallBase *Jump = Both.Jump;
  Builder.moveBefore(Jump ? *Both.Fork : Call);
  Builder.SetCurrentDebugLocation(locationFor(Call));
  emitCounts(Site);
  Value *Slot = Builder.slot(block(), Site.Slot);
  if (Site.SlotCount > 1) {
    // Functions are aligned as slots are, so these bits differ the most.
    Value *Target =
        Builder.CreatePtrToInt(Call.getCalledOperand(), Builder.getInt64Ty());
    Slot = Builder.CreatePtrAdd(
        Slot,
        Builder.CreateAnd(Target, (Site.SlotCount - 1) * sizeof(abi2::Slot)));
  }
  bool IsDirect =
      abi2::kindOfSlot(Plan.Slots[Site.Slot]) == abi2::SlotKind::DirectCall;
  setPosition(Slot);
  if (IsDirect) {
    for (CallBase *Each : {&Call, Jump})
      if (Each)
        Each->setArgOperand(Each->arg_size() - 1, Slot);
  } else if (Site.MayHaveProbes && !F.hasOptNone() && !omits(Part::Hints)) {
    Hints.emplace_back(Jump ? Jump : &Call, Slot);
  }
  if (Site.Unwinding != NoIndex && !omits(Part::Pads))
    UnwindTargets[&Call] = cleanupPad(Site.Unwinding);
}

void Emitter::emitRequest(const PlannedRequest &Request) {
  CallBase &Call = *Request.Call;
  Builder.moveBefore(Call);
  Value *Answer = request(Request.Event, Call.getArgOperand(1));
  auto Kind = static_cast<abi::Request>(Plan.Events[Request.Event].Number);
  if (abi::changesContext(Kind)) {
    Value *Stays = Builder.CreateIsNull(Answer);
    Value *Next = Builder.CreateSelect(Stays, block(), Answer);
    Builder.store(Next, ChangingBlock);
    // A function that began while recording was stopped gets the thread's now.
    if (Kind != abi::Request::RegionEnd)
      Builder.store(
          Builder.load(Builder.getPtrTy(),
                       Builder.CreateSelect(Stays, ChangingPosition, Answer)),
          ChangingPosition);
  }
  Call.replaceAllUsesWith(Builder.CreatePtrToInt(Answer, Call.getType()));
}

BasicBlock *Emitter::cleanupPad(EventIndex Exit) {
  BasicBlock *&Pad = CleanupPads[Exit];
  if (Pad)
    return Pad;
  if (!F.hasPersonalityFn())
    F.setPersonalityFn(Shared.personality());
  LandingPadInst *Landing = createCleanupPad(
      F, PassingException ? PassingException->getType() : nullptr);
  Pad = Landing->getParent();
  if (!PassingException) {
    Builder.SetInsertPoint(BasicBlock::Create(F.getContext(), "ppp.leave", &F));
    PassingException = Builder.CreatePHI(Landing->getType(), 1);
    ExitOfException = Builder.CreatePHI(Builder.getPtrTy(), 1);
    Shared.call(Builder, Stub::Steps, ExitOfException, block());
    Builder.CreateResume(PassingException);
  }
  IRBuilder<>(Pad).CreateBr(PassingException->getParent());
  PassingException->addIncoming(Landing, Pad);
  ExitOfException->addIncoming(Layout.event(Exit), Pad);
  return Pad;
}

void Emitter::splitBlocks() {
  SmallVector<Instruction *> Points;
  for (BasicBlock &Each : F)
    for (Instruction &I : Each)
      if (isa<CallInst>(I) &&
          (Guards.contains(&I) || UnwindTargets.contains(&I)))
        Points.push_back(&I);
  for (Instruction *Call : reverse(Points)) {
    if (BasicBlock *Pad = UnwindTargets.lookup(Call)) {
      changeToInvokeAndSplitBasicBlock(cast<CallInst>(Call), Pad);
      continue;
    }
    Guard Test = Guards.lookup(Call);
    BasicBlock *Head = Call->getParent();
    Instruction *Back = SplitBlockAndInsertIfThen(
        Test.Condition, Call->getIterator(), false, Builder.seldom());
    BasicBlock *Tail = Call->getParent();
    Call->moveBefore(*Back->getParent(), Back->getIterator());
    if (Call->use_empty())
      continue;
    PHINode *Result =
        IRBuilder<>(Tail, Tail->begin()).CreatePHI(Call->getType(), 2);
    Call->replaceAllUsesWith(Result);
    Result->addIncoming(Call, Call->getParent());
    Result->addIncoming(Test.Skipped, Head);
  }
}

void Emitter::run() {
  emitEntry();
  // The jumps copy the way to a ret, which must be as the optimiser left it.
  bool AlwaysJumps =
      static_cast<size_t>(count_if(Plan.Sites, [](const PlannedSite &Site) {
        return Site.Jump != NoIndex;
      })) > MaxTailCallsThatStay;
  DenseMap<const Instruction *, TailCall> Jumps;
  for (const PlannedSite &Site : Plan.Sites)
    if (Site.Jump != NoIndex)
      Jumps[Site.Call] = copyAsJump(Site);

  // Before a call, its events come first, then its counts, and then the exit of
  // a function that must jump.
  auto EmitPoints = [&](bool Jumping) {
    for (const EventPoint &Point : Plan.Points) {
      const PlannedEvent &Event = Plan.Events[Point.Event];
      if (static_cast<bool>(Event.Flags & abi2::EventJumps) != Jumping)
        continue;
      Instruction *Fork = Jumps.lookup(Point.Before).Fork;
      Builder.moveBefore(Fork ? *Fork : *Point.Before);
      emitEvent(Point.Event, Form.isInline(*Point.Before));
      if (Point.SetsPosition)
        setPosition(Builder.slot(block(), Event.Number));
    }
  };
  EmitPoints(false);
  for (const PlannedLoop &Loop : Plan.Loops) {
    Builder.moveBefore(*Loop.Mark);
    add(Loop.Iterations, asLoopMark(*Loop.Mark).Iterations);
  }
  for (const PlannedRequest &Request : Plan.Requests)
    emitRequest(Request);
  for (const PlannedSite &Site : Plan.Sites) {
    TailCall Both = Jumps.lookup(Site.Call);
    emitSite(Site, Both);
    emitRequestsAround(Site);
    if (Both.Jump)
      chooseJump(Site, Both, AlwaysJumps);
  }
  EmitPoints(true);
  for (auto [Call, Slot] : Hints) {
    Builder.moveBefore(*Call);
    Builder.giveHint(Shared.target(), Slot);
  }

  for (const PlannedRequest &Request : Plan.Requests) {
    auto *Invoke = dyn_cast<InvokeInst>(Request.Call);
    (Invoke ? changeToCall(Invoke) : Request.Call)->eraseFromParent();
  }
  splitBlocks();
  if (AlwaysJumps)
    EliminateUnreachableBlocks(F);
  if (Position)
    RecursivelyDeleteTriviallyDeadInstructions(Position);
  if (ChangingBlock && !F.hasOptNone()) {
    DominatorTree Dominators(F);
    PromoteMemToReg(ChangingBlock, Dominators);
  }
}

void emitProbes(Function &F, const CodePlan &Plan, LayoutWriter &Layouts,
                Stubs &Shared) {
  Shared.serve(Plan);
  Emitter(F, Plan, Layouts, Shared).run();
}

} // namespace ppprofiler
