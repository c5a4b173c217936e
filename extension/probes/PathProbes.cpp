// The probes that keep exact call paths.

#include "probes/EmitProbes.h"

#include "analysis/Calls.h"
#include "analysis/Hooks.h"
#include "analysis/LoopHooks.h"
#include "analysis/TailCalls.h"
#include "analysis/Unwinding.h"
#include "probes/Emitter.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace ppprofiler {

/// With more, each is only a jump, as a second copy would double the function.
static constexpr size_t MaxTailCallsThatStay = 256;

namespace {

class PathEmitter : Emitter {
public:
  using Emitter::Emitter;

  void run();

private:
  /// The copy of a call that is a jump, and the branch that leads to either.
  /// Both are null for any other call.
  struct TailCall {
    CallBase *Jump = nullptr;
    Instruction *Fork = nullptr;
  };

  void emitEntry();
  void emitEvent(EventIndex Which, bool IsInline);
  void emitRepeatedEvent(const EventPoint &Point);
  TailCall copyAsJump(const PlannedSite &Site);
  void chooseJump(const PlannedSite &Site, TailCall Both, bool AlwaysJumps);
  Value *slotOfCall(const PlannedSite &Site, unsigned Index);
  Value *chooseSlot(const PlannedSite &Site);
  void emitSite(const PlannedSite &Site, TailCall Both);

  void emitRequest(const PlannedRequest &Request);
  BasicBlock *cleanupPad(EventIndex Exit);
  void setPosition(Value *Slot);
  bool usesHints() const { return !Shared.target().nestRegister().empty(); }

  Value *Position = nullptr;
  /// It holds that, in a function that has a ChangingBlock.
  AllocaInst *ChangingPosition = nullptr;
  SmallVector<std::pair<CallBase *, Value *>> Hints;

  DenseMap<EventIndex, BasicBlock *> CleanupPads;
  /// In the one block that all cleanup pads lead to.
  PHINode *PassingException = nullptr;
  PHINode *ExitOfException = nullptr;
};

} // namespace

void PathEmitter::setPosition(Value *Slot) {
  // A signal handler reads it, and so do callees that seem to read nothing.
  Value *Where = ChangingPosition
                     ? Builder.load(Builder.getPtrTy(), ChangingPosition)
                     : Position;
  Builder.store(Slot, Where)->setVolatile(true);
}

void PathEmitter::emitEntry() {
  BasicBlock &Head = F.getEntryBlock();
  if (Plan.ChangesBlock)
    for (AllocaInst **Variable : {&ChangingBlock, &ChangingPosition})
      *Variable =
          IRBuilder<>(&Head, Head.begin()).CreateAlloca(Builder.getPtrTy());
  Instruction &First = moveToPrologue();
  DebugLoc Prologue = Builder.getCurrentDebugLocation();

  bool IsDirect = Plan.entry().Kind == abi::EventKind::DirectEntry;
  assert((!IsDirect || F.getArg(F.arg_size() - 1)->hasNestAttr()) &&
         "the function lacks the argument for its slot");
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
    label(abi::PlaceOfProbes);
    Value *Slot =
        IsDirect || !usesHints() ? Handed : Builder.takeHint(Shared.target());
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
                            offsetof(abi::BlockHeader, Position));
  if (Plan.ChangesBlock) {
    Builder.store(Block, ChangingBlock);
    Builder.store(Position, ChangingPosition);
  }
}

void PathEmitter::emitEvent(EventIndex Which, bool IsInline) {
  const PlannedEvent &Event = Plan.Events[Which];
  assert(Event.Kind == abi::EventKind::Steps &&
         Event.Slot < Plan.Slots.size() &&
         "the probe would use a slot outside its block");
  Value *Now = block();
  Stub Called = Event.enters() ? Stub::CountedSteps : Stub::Steps;
  Value *IsWatched = nullptr;
  if (IsInline) {
    Value *Slot = Builder.slot(Now, Event.Slot);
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

void PathEmitter::emitRepeatedEvent(const EventPoint &Point) {
  Value *Now = block();
  Value *Times = asRepeatMark(*Point.Before).Times;
  Value *IsWatched = nullptr;
  if (Form.isInline(*Point.Before))
    IsWatched = Builder.countInSlot(
        Builder.slot(Now, Plan.Events[Point.Event].Slot), Times);
  CallInst *Call =
      Shared.call(Builder, Stub::RepeatedSteps, Layout.event(Point.Event), Now,
                  Builder.CreateIntToPtr(Times, Builder.getPtrTy()));
  if (IsWatched)
    Guards[Call] = {IsWatched, Now};
  if (ChangingBlock)
    Builder.store(Call, ChangingBlock);
}

/// A tail call stays a call while the runtime wants to see the exit after it.
/// It never does for a function that is on the stack twice, so a chain of them
/// keeps at most one frame for each distinct function.
PathEmitter::TailCall PathEmitter::copyAsJump(const PlannedSite &Site) {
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

void PathEmitter::chooseJump(const PlannedSite &Site, TailCall Both,
                             bool AlwaysJumps) {
  BasicBlock *Jump = Both.Jump->getParent();
  Builder.moveBefore(*Both.Fork);
  if (!AlwaysJumps) {
    // The slot of its exit is watched for as long as the frame is kept.
    if (Form.isEntryInline()) {
      BasicBlock *Watched = BasicBlock::Create(F.getContext(), "", &F);
      Builder.CreateCondBr(
          Builder.isWatched(Builder.slot(block(), Plan.Events[Site.Jump].Slot)),
          Watched, Jump, Builder.seldom());
      Builder.SetInsertPoint(Watched);
    }
    BasicBlock *Leave = BasicBlock::Create(F.getContext(), "", &F);
    Builder.CreateCondBr(
        Builder.CreateIsNotNull(Builder.load(
            Builder.getInt8Ty(), block(), sizeof(abi::BlockHeader::Position))),
        Site.Call->getParent(), Leave);
    Builder.SetInsertPoint(Leave);
  }
  emitEvent(Site.Jump, /*IsInline=*/false);
  Builder.CreateBr(Jump);
  Both.Fork->eraseFromParent();
}

/// The back end would compute the address of each slot before a loop, and keep
/// them all on the stack.
Value *PathEmitter::slotOfCall(const PlannedSite &Site, unsigned Index) {
  return Builder.slot(
      Form.isInLoop(*Site.Call) ? Builder.pin(block()) : block(), Index);
}

/// Stores the slot of an indirect call as the position, and gives it. Functions
/// are aligned as slots are, so the bits of the target that choose differ the
/// most. Each slot has a store of its own, which keeps the branches from
/// becoming arithmetic.
Value *PathEmitter::chooseSlot(const PlannedSite &Site) {
  Instruction &Before = *Builder.GetInsertPoint();
  DebugLoc Location = Builder.getCurrentDebugLocation();
  Value *Target = Builder.CreatePtrToInt(Site.Call->getCalledOperand(),
                                         Builder.getInt64Ty());
  if (!Form.isEntryInline()) {
    Value *Slot = Builder.CreatePtrAdd(
        Builder.slot(block(), Site.Slot),
        Builder.CreateAnd(Target, (Site.SlotCount - 1) * sizeof(abi::Slot)));
    setPosition(Slot);
    return Slot;
  }
  BasicBlock *Head = Before.getParent();
  BasicBlock *Rest = Head->splitBasicBlock(&Before);
  Head->getTerminator()->eraseFromParent();
  SmallVector<BasicBlock *, abi::SlotsOfIndirectCall> Ways = {Head};
  for (uint64_t Bit = Site.SlotCount / 2; Bit; Bit /= 2) {
    for (BasicBlock *From : std::exchange(Ways, {})) {
      Builder.SetInsertPoint(From);
      Builder.SetCurrentDebugLocation(Location);
      for (unsigned Side = 0; Side < 2; ++Side)
        Ways.push_back(BasicBlock::Create(F.getContext(), "", &F, Rest));
      Builder.CreateCondBr(Builder.CreateIsNull(Builder.CreateAnd(
                               Target, Bit * sizeof(abi::Slot))),
                           Ways.end()[-2], Ways.back());
    }
  }
  PHINode *Chosen = IRBuilder<>(Rest, Rest->begin())
                        .CreatePHI(Builder.getPtrTy(), Ways.size());
  for (auto [Index, Way] : enumerate(Ways)) {
    Builder.SetInsertPoint(Way);
    Value *Slot = slotOfCall(Site, Site.Slot + Index);
    setPosition(Slot);
    Builder.CreateBr(Rest);
    Chosen->addIncoming(Slot, Way);
  }
  return Chosen;
}

void PathEmitter::emitSite(const PlannedSite &Site, TailCall Both) {
  CallBase &Call = *Site.Call;
  CallBase *Jump = Both.Jump;
  Builder.moveBefore(Jump ? *Both.Fork : Call);
  Builder.SetCurrentDebugLocation(locationFor(Call));
  countBytes(Site);
  assert(Site.Slot + Site.SlotCount <= Plan.Slots.size() &&
         isPowerOf2_32(Site.SlotCount) &&
         "the call would choose a slot that is not its own");
  Value *Slot = nullptr;
  if (Site.SlotCount > 1)
    Slot = chooseSlot(Site);
  else
    setPosition(Slot = slotOfCall(Site, Site.Slot));
  bool IsDirect =
      abi::kindOfSlot(Plan.Slots[Site.Slot]) == abi::SlotKind::DirectCall;
  if (IsDirect) {
    for (CallBase *Each : {&Call, Jump})
      if (Each)
        Each->setArgOperand(Each->arg_size() - 1, Slot);
  } else if (Site.MayHaveProbes && !F.hasOptNone() && Form.hasHint(Call) &&
             usesHints()) {
    Hints.emplace_back(Jump ? Jump : &Call, Slot);
  }
  if (Site.Unwinding != NoIndex &&
      (F.hasPersonalityFn() || Shared.personality()))
    UnwindTargets[&Call] = cleanupPad(Site.Unwinding);
}

void PathEmitter::emitRequest(const PlannedRequest &Request) {
  CallBase &Call = *Request.Call;
  Builder.moveBefore(Call);
  Value *Answer = request(Request.Event, Call.getArgOperand(1));
  abi::Request Kind = Plan.Events[Request.Event].Told.What;
  if (abi::changesContext(Kind)) {
    assert(ChangingBlock && "the plan did not foresee a change of block");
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

BasicBlock *PathEmitter::cleanupPad(EventIndex Exit) {
  assert((Plan.Events[Exit].Flags & abi::EventEnds) &&
         "an exception that passes ends the function");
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

void PathEmitter::run() {
  emitLabels();
  emitEntry();
  emitAdditions();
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
      if (static_cast<bool>(Event.Flags & abi::EventJumps) != Jumping)
        continue;
      Instruction *Fork = Jumps.lookup(Point.Before).Fork;
      Builder.moveBefore(Fork ? *Fork : *Point.Before);
      if (Point.Repeats)
        emitRepeatedEvent(Point);
      else
        emitEvent(Point.Event, Form.isInline(*Point.Before));
    }
  };
  EmitPoints(false);
  for (const PlannedRequest &Request : Plan.Requests)
    emitRequest(Request);
  for (const PlannedSite &Site : reverse(Plan.Sites)) {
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

  finish();
  if (AlwaysJumps)
    EliminateUnreachableBlocks(F);
  if (Position)
    RecursivelyDeleteTriviallyDeadInstructions(Position);
  if (ChangingBlock && !F.hasOptNone()) {
    DominatorTree Dominators(F);
    PromoteMemToReg(ChangingBlock, Dominators);
  }
}

void emitPathProbes(Function &F, const CodePlan &Plan, LayoutWriter &Layouts,
                    Stubs &Shared) {
  assert(!Plan.IsFlat && "a flat plan has no slots for these probes");
  PathEmitter(F, Plan, Layouts, Shared).run();
}

} // namespace ppprofiler
