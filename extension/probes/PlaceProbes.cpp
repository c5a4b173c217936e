#include "PlaceProbes.h"

#include "LibraryCalls.h"
#include "ProbeForms.h"
#include "analysis/Options.h"
#include "analysis/TailCalls.h"
#include "analysis/Unwinding.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace ppprofiler {
namespace {

using Form = X86Probes::Form;
using RowUse = X86Probes::RowUse;
using Stack = const Scope *;

/// Tokens pass through stack slots, which become SSA values at the end.
struct LevelSlots {
  AllocaInst *ForExit = nullptr;
  /// Null while nothing reads it.
  AllocaInst *OfRow = nullptr;
  bool DecidesJump = false;
};

class Placer {
public:
  Placer(Function &F, SourceFunction Own, const CallFacts &Facts,
         X86Probes &Probes)
      : F(F), Own(Own), Facts(Facts), Probes(Probes), Plan(F),
        Forms(F, Plan, static_cast<bool>(Own)), Builder(F.getContext()) {}

  void run();

private:
  void findProbesAhead();
  void resumeAtLandingPads();
  void closeRowsOnEdges();
  void handleCall(CallBase &Call, Stack Open);
  void jumpIfRecursive(CallInst &Call, Stack Open);
  void lowerRequest(CallBase &Request, Stack Open);
  bool usesOuterToken(const ProbePlan::Action &Action) const;
  void writeAction(const ProbePlan::Action &Action);
  BasicBlock *cleanupPad(Stack Open);
  PHINode *unwindPath(Stack Open, Type *ExceptionType);

  void moveBefore(Instruction &I) {
    Builder.SetInsertPoint(&I);
    Builder.SetCurrentDebugLocation(locationFor(I));
  }
  void close(Stack From, Stack To, Form Kind);
  void resume(Stack Open, Form Kind);
  /// Without optimisation each value gets its own place in the frame, so there
  /// the rows of one depth share slots, which stay in memory.
  LevelSlots &slotsOf(Stack Open) {
    return Slots[{F.hasOptNone() ? nullptr : Open, Open->Depth}];
  }
  AllocaInst *slot(AllocaInst *&Known);
  Value *load(AllocaInst *&Known) {
    return Builder.CreateLoad(Builder.getInt64Ty(), slot(Known));
  }

  Function &F;
  SourceFunction Own;
  const CallFacts &Facts;
  X86Probes &Probes;
  ProbePlan Plan;
  ProbeForms Forms;
  IRBuilder<> Builder;
  DenseMap<std::pair<Stack, unsigned>, LevelSlots> Slots;
  SmallVector<AllocaInst *> AllSlots;
  DenseMap<Stack, BasicBlock *> CleanupPads;
  DenseMap<Stack, PHINode *> UnwindPaths;
  /// The calls after which the current row may be looked at again.
  SmallPtrSet<const Instruction *, 16> HasProbeAhead;
};

} // namespace

AllocaInst *Placer::slot(AllocaInst *&Known) {
  if (!Known) {
    IRBuilder<> AtEntry(&F.getEntryBlock(), F.getEntryBlock().begin());
    Known = AtEntry.CreateAlloca(AtEntry.getInt64Ty());
    AllSlots.push_back(Known);
  }
  return Known;
}

void Placer::close(Stack From, Stack To, Form Kind) {
  for (; From->Depth > (To ? To->Depth : 0); From = Plan.outerLevel(From))
    Probes.exit(Builder, Kind, load(slotsOf(From).ForExit));
}

void Placer::resume(Stack Open, Form Kind) {
  if (!Open->empty())
    Probes.resume(Builder, Kind, load(slotsOf(Open).OfRow));
}

void Placer::findProbesAhead() {
  auto LooksAtRow = [](const Instruction &I) {
    Hook Event = asHook(I);
    return Event ? Event.Enters : isRealCall(I) && !isa<IntrinsicInst>(I);
  };
  SmallPtrSet<const BasicBlock *, 16> Leading;
  SmallVector<const BasicBlock *> Work;
  for (const BasicBlock &Block : F)
    if (any_of(Block, LooksAtRow))
      Work.push_back(&Block);
  while (!Work.empty()) {
    const BasicBlock *Block = Work.pop_back_val();
    // A landing pad restores the row by itself.
    if (Block->isLandingPad())
      continue;
    for (const BasicBlock *Before : predecessors(Block))
      if (Leading.insert(Before).second)
        Work.push_back(Before);
  }
  for (const BasicBlock &Block : F) {
    bool Ahead = Leading.contains(&Block);
    for (const Instruction &I : reverse(Block)) {
      if (Ahead && isa<CallBase>(I))
        HasProbeAhead.insert(&I);
      // An exit restores the row too.
      Ahead = LooksAtRow(I) || (Ahead && !asHook(I).leaves());
    }
  }
}

void Placer::resumeAtLandingPads() {
  for (BasicBlock &Block : F) {
    Stack Open = Plan.atStartOf(Block);
    if (Open && Block.isLandingPad()) {
      moveBefore(*Block.getFirstInsertionPt());
      resume(Open, Form::Compact);
    }
  }
}

static bool canSplitEdgesOf(const BasicBlock *From) {
  return !isa<IndirectBrInst, CallBrInst>(From->getTerminator());
}

void Placer::closeRowsOnEdges() {
  // Splitting a landing pad moves its other edges, so they are found afresh.
  struct Edges {
    SmallVector<BasicBlock *, 2> Sources;
    unsigned FirstSuccessorIndex = 0;
  };
  MapVector<std::pair<BasicBlock *, Stack>, Edges> Narrowing;
  for (auto [Point, Open] : Plan.points()) {
    if (!Point->isTerminator())
      continue;
    for (auto [Index, Next] : enumerate(successors(Point))) {
      if (Plan.atStartOf(*Next) == Open)
        continue;
      Edges &Known = Narrowing[{Next, Open}];
      if (Known.Sources.empty())
        Known.FirstSuccessorIndex = Index;
      if (!is_contained(Known.Sources, Point->getParent()))
        Known.Sources.push_back(Point->getParent());
    }
  }
  for (auto &[Key, Group] : Narrowing) {
    auto [Target, Open] = Key;
    Stack Kept = Plan.atStartOf(*Target);
    BasicBlock *Now = Group.Sources.front()->getTerminator()->getSuccessor(
        Group.FirstSuccessorIndex);
    if (!all_of(Group.Sources, canSplitEdgesOf)) {
      moveBefore(*Now->getFirstInsertionPt());
      resume(Kept, Form::Compact);
      continue;
    }
    if (!Now->hasNPredecessors(Group.Sources.size()))
      Now = SplitBlockPredecessors(Now, Group.Sources, ".ppp");
    moveBefore(*Now->getFirstInsertionPt());
    close(Open, Kept, Form::Compact);
  }
}

/// The exits from Open outwards, and a resume of the exception in the PHI.
PHINode *Placer::unwindPath(Stack Open, Type *ExceptionType) {
  if (PHINode *Known = UnwindPaths.lookup(Open))
    return Known;
  Stack Outer = Plan.outerLevel(Open);
  PHINode *Onward = Outer->empty() ? nullptr : unwindPath(Outer, ExceptionType);
  Builder.SetInsertPoint(BasicBlock::Create(F.getContext(), "ppp.leave", &F));
  PHINode *Exception = Builder.CreatePHI(ExceptionType, 2);
  close(Open, Outer, Form::Compact);
  if (Onward) {
    Builder.CreateBr(Onward->getParent());
    Onward->addIncoming(Exception, Exception->getParent());
  } else {
    Builder.CreateResume(Exception);
  }
  return UnwindPaths[Open] = Exception;
}

BasicBlock *Placer::cleanupPad(Stack Open) {
  BasicBlock *&Block = CleanupPads[Open];
  if (!Block) {
    if (!F.hasPersonalityFn())
      F.setPersonalityFn(Probes.personality());
    LandingPadInst *Pad = createCleanupPad(F);
    Block = Pad->getParent();
    PHINode *Path = unwindPath(Open, Pad->getType());
    IRBuilder<>(Block).CreateBr(Path->getParent());
    Path->addIncoming(Pad, Block);
  }
  return Block;
}

/// A chain of tail calls keeps one frame for each distinct function, and jumps
/// from then on. So callers are right, and the stack is bounded.
void Placer::jumpIfRecursive(CallInst &Call, Stack Open) {
  std::optional<ReturnPath> Path = ReturnPath::after(Call);
  if (!Path)
    return;
  BasicBlock *Jump = BasicBlock::Create(F.getContext(), "ppp.jump", &F);
  moveBefore(*Path->copyInto(*Jump));
  close(Open, nullptr, Form::Compact);

  Stack Outermost = Open;
  while (!Plan.outerLevel(Outermost)->empty())
    Outermost = Plan.outerLevel(Outermost);
  slotsOf(Outermost).DecidesJump = true;
  BasicBlock *Head = Call.getParent();
  BasicBlock *Stay = Head->splitBasicBlock(&Call);
  Instruction *Fallthrough = Head->getTerminator();
  moveBefore(*Fallthrough);
  Value *Keeps =
      Builder.CreateAnd(load(slotsOf(Outermost).OfRow), abi::KeepFrame);
  Builder.CreateCondBr(Builder.CreateIsNotNull(Keeps), Stay, Jump);
  Fallthrough->eraseFromParent();
}

void Placer::lowerRequest(CallBase &Request, Stack Open) {
  moveBefore(Request);
  Value *Notice = Request.getArgOperand(0);
  Value *Answer = Probes.notify(Builder, Notice, Request.getArgOperand(1));
  if (!Open->empty()) {
    // From here on, the row to resume is the region, or the one around it.
    auto Is = [&](abi::Notice Kind) {
      return Builder.CreateICmpEQ(
          Notice, ConstantInt::get(Notice->getType(), uint32_t(Kind)));
    };
    Value *ChangesRow = Builder.CreateOr(Is(abi::Notice::RegionBegin),
                                         Is(abi::Notice::RegionEnd));
    Value *Before = load(slotsOf(Open).OfRow);
    // Whether a tail call must jump stays the function's own matter.
    Value *After = Builder.CreateOr(Builder.CreateAnd(Answer, ~abi::KeepFrame),
                                    Builder.CreateAnd(Before, abi::KeepFrame));
    ChangesRow = Builder.CreateAnd(ChangesRow, Builder.CreateIsNotNull(Answer));
    Builder.CreateStore(Builder.CreateSelect(ChangesRow, After, Before),
                        slotsOf(Open).OfRow);
  }
  Request.replaceAllUsesWith(Builder.CreateTrunc(Answer, Request.getType()));
  if (auto *Invoke = dyn_cast<InvokeInst>(&Request))
    changeToCall(Invoke)->eraseFromParent();
  else
    Request.eraseFromParent();
}

void Placer::handleCall(CallBase &Call, Stack Open) {
  if (Forms.isLeaf()) {
    moveBefore(Call);
    resume(Open, Form::Compact);
  }
  if (Call.getCalledOperand()->getName() == RequestName) {
    lowerRequest(Call, Open);
    return;
  }
  if (Call.isMustTailCall())
    return;
  if (Own)
    addNotices(Call, Probes);
  if (Open->empty() && Call.hasFnAttr(Attribute::ReturnsTwice)) {
    // With no row of its own to resume, the function asks for its caller's.
    moveBefore(Call);
    Value *Current = Probes.notify(
        Builder, Builder.getInt32(uint32_t(abi::Notice::CurrentRow)),
        Builder.getInt64(0));
    moveBefore(*pointAfter(Call));
    Probes.resume(Builder, Form::Compact, Current);
  }
  if (!Forms.isLeaf() && Facts.MayLoseRow.contains(&Call) &&
      (HasProbeAhead.contains(&Call) || switchesStacks(Call) ||
       Call.hasFnAttr(Attribute::ReturnsTwice))) {
    moveBefore(*pointAfter(Call));
    resume(Open, Forms.at(Call, Open));
  }
  auto *Plain = dyn_cast<CallInst>(&Call);
  if (Plain && !Open->empty() && mayUnwindToCaller(*Plain))
    changeToInvokeAndSplitBasicBlock(Plain, cleanupPad(Open));
}

/// Each load of the current token waits for the last probe's count. Where
/// probes are dense, it pays to spend a register on the token instead.
bool Placer::usesOuterToken(const ProbePlan::Action &Action) const {
  return level() == Level::Source && Action.Around && !Action.Around->empty() &&
         Forms.at(*Action.Before, Action.Level) != Form::Compact;
}

void Placer::writeAction(const ProbePlan::Action &Action) {
  moveBefore(*Action.Before);
  Form How = Forms.at(*Action.Before, Action.Level);
  if (Action.Steps.empty()) {
    close(Action.Level, Plan.outerLevel(Action.Level), How);
    return;
  }
  Value *Outer =
      usesOuterToken(Action) ? load(slotsOf(Action.Around).OfRow) : nullptr;
  if (!Action.Level) {
    Probes.enter(Builder, How, Action.Steps, SourceFunction(), RowUse::None,
                 Outer);
    return;
  }
  LevelSlots &Kept = slotsOf(Action.Level);
  SourceFunction OwnHere =
      Plan.outerLevel(Action.Level)->empty() ? Own : SourceFunction();
  RowUse Use = Kept.OfRow ? RowUse::Resume : RowUse::None;
  X86Probes::Tokens Made =
      Probes.enter(Builder, How, Action.Steps, OwnHere,
                   Kept.DecidesJump ? RowUse::Jump : Use, Outer);
  Builder.CreateStore(Made.ForExit, slot(Kept.ForExit));
  if (Kept.OfRow)
    Builder.CreateStore(Made.OfRow, Kept.OfRow);
}

void Placer::run() {
  findProbesAhead();
  resumeAtLandingPads();
  closeRowsOnEdges();
  // The jumps copy the way to a ret, which must be as the optimiser left it.
  for (auto [Point, Open] : Plan.points()) {
    auto *Call = dyn_cast<CallInst>(Point);
    if (Call && !Open->empty() && Facts.CyclicTailCalls.contains(Call))
      jumpIfRecursive(*Call, Open);
  }
  for (auto [Point, Open] : Plan.points()) {
    auto *Call = dyn_cast<CallBase>(Point);
    if (isa<ReturnInst, ResumeInst>(Point)) {
      moveBefore(lastPointBefore(*Point));
      close(Open, nullptr,
            isa<ResumeInst>(Point) ? Form::Compact : Forms.at(*Point, Open));
    } else if (Call && !Call->isInlineAsm()) {
      handleCall(*Call, Open);
    }
  }
  for (const ProbePlan::Action &Action : Plan.actions())
    if (usesOuterToken(Action))
      slot(slotsOf(Action.Around).OfRow);
  // Only now is it known which probes must yield their row's token.
  for (const ProbePlan::Action &Action : Plan.actions())
    writeAction(Action);

  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (asHook(I))
      I.eraseFromParent();
  if (F.hasOptNone())
    return;
  DominatorTree Dominators(F);
  PromoteMemToReg(AllSlots, Dominators);
}

void placeProbes(Function &F, SourceFunction Own, const CallFacts &Facts,
                 X86Probes &Probes) {
  if (!F.doesNotThrow())
    landUnmatchedExceptions(F);
  Placer(F, Own, Facts, Probes).run();
}

} // namespace ppprofiler
