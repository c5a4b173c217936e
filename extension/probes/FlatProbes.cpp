// The probes of the light level, which only count. A function has one block in
// each thread, whoever calls it, and nothing is done at its exits.

#include "probes/EmitProbes.h"

#include "analysis/LoopHooks.h"
#include "analysis/TailCalls.h"
#include "probes/Emitter.h"

using namespace llvm;

namespace ppprofiler {

namespace {

class FlatEmitter : Emitter {
public:
  using Emitter::Emitter;
  void run();

private:
  void emitEntry();
  void countTarget(const PlannedSite &Site);
  void keepReturnAddress(const PlannedSite &Site);
};

} // namespace

void FlatEmitter::emitEntry() {
  BasicBlock &Head = F.getEntryBlock();
  Instruction &First = moveToPrologue();
  DebugLoc Prologue = Builder.getCurrentDebugLocation();
  auto CallStub = [&] {
    return Shared.call(Builder, Stub::FlatEntry, Layout.event(0), nullptr);
  };
  if (!Form.isEntryInline()) {
    Block = CallStub();
  } else {
    BasicBlock *Body = Head.splitBasicBlock(&First, "ppp.body");
    BasicBlock *Slow = BasicBlock::Create(F.getContext(), "ppp.enter", &F);
    Head.getTerminator()->eraseFromParent();
    Builder.SetInsertPoint(&Head);
    label(abi::PlaceOfProbes);
    Value *Found = Builder.findFlatBlock(Shared.target(), Shared.unit(),
                                         Builder.getInt64(Layout.Cell), Slow);
    BasicBlock *Fast = Builder.CreateBr(Body)->getParent();
    Builder.SetInsertPoint(Slow);
    Value *Given = CallStub();
    Builder.CreateBr(Body);

    Builder.SetInsertPoint(Body, Body->begin());
    Builder.SetCurrentDebugLocation(Prologue);
    PHINode *Either = Builder.CreatePHI(Builder.getPtrTy(), 2, "ppp.block");
    Either->addIncoming(Found, Fast);
    Either->addIncoming(Given, Slow);
    Block = Either;
  }
  Builder.addToCounter(Block, abi::EntryCounter, Builder.getInt64(1));
}

void FlatEmitter::countTarget(const PlannedSite &Site) {
  assert(Site.Slot + abi::CountersOfTargets <= Plan.CounterCount &&
         "the probe would write outside its block");
  Value *Target = Builder.CreatePointerBitCastOrAddrSpaceCast(
      Site.Call->getCalledOperand(), Builder.getPtrTy());
  Value *Ways = Builder.at(Block, -int64_t{sizeof(uint64_t)} *
                                      (Site.Slot + abi::CountersOfTargets));
  Value *Way = Builder.CreatePtrAdd(
      Ways,
      Builder.CreateAnd(Builder.CreatePtrToInt(Target, Builder.getInt64Ty()),
                        abi::TargetBits));
  Value *IsOther =
      Builder.CreateICmpNE(Builder.load(Target->getType(), Way), Target);
  Value *Count = Builder.at(Way, offsetof(abi::Target, Count));
  LoadInst *Old = Builder.load(Builder.getInt64Ty(), Count);
  auto *New = cast<Instruction>(Builder.CreateAdd(Old, Builder.getInt64(1)));
  StoreInst *Store = Builder.store(New, Count);
  Guards[request(Site.NewTarget, Target)] = {
      IsOther, nullptr, {cast<Instruction>(Count), Old, New, Store}};
}

/// A sample knows the site by the label before its return address.
void FlatEmitter::keepReturnAddress(const PlannedSite &Site) {
  CallBase &Call = *Site.Call;
  // The guards are about to part the call from its label.
  if (Site.NewTarget != NoIndex || Site.Known.makesRequests()) {
    Builder.moveBefore(Call);
    label(abi::placeOfSite(&Site - Plan.Sites.data()));
  }
  if (!Call.doesNotReturn())
    Call.setCannotMerge();
  if (auto *Plain = dyn_cast<CallInst>(&Call);
      Plain && Plain->isTailCall() && !(Site.Flags & abi::SiteMayJump) &&
      ReturnPath::after(*Plain))
    Plain->setTailCallKind(CallInst::TCK_NoTail);
}

void FlatEmitter::run() {
  // Samples must be able to pass it.
  if (F.getUWTableKind() != UWTableKind::Async)
    F.setUWTableKind(UWTableKind::Async);
  emitLabels();
  emitEntry();
  for (const EventPoint &Point : Plan.Points) {
    Builder.moveBefore(*Point.Before);
    add(Point.Count, Point.Repeats ? asRepeatMark(*Point.Before).Times
                                   : Builder.getInt64(1));
  }
  emitLoopCounts();
  for (const PlannedRequest &Request : Plan.Requests) {
    CallBase &Call = *Request.Call;
    Builder.moveBefore(Call);
    Call.replaceAllUsesWith(Builder.CreatePtrToInt(
        request(Request.Event, Call.getArgOperand(1)), Call.getType()));
  }
  for (const PlannedSite &Site : Plan.Sites) {
    Builder.moveBefore(*Site.Call);
    emitCounts(Site);
    if (Site.NewTarget != NoIndex)
      countTarget(Site);
    emitRequestsAround(Site);
    keepReturnAddress(Site);
  }
  finish();
}

void emitFlatProbes(Function &F, const CodePlan &Plan, LayoutWriter &Layouts,
                    Stubs &Shared) {
  assert(Plan.IsFlat && "the plan has no counter for the entry");
  FlatEmitter(F, Plan, Layouts, Shared).run();
}

} // namespace ppprofiler
