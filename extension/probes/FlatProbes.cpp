// The probes of the light level, which only count. A function has one block in
// each thread, whoever calls it, and nothing is done at its exits.

#include "probes/EmitProbes.h"

#include "analysis/TailCalls.h"
#include "probes/Emitter.h"

#include "llvm/IR/MDBuilder.h"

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
    GlobalVariable *Likely = defineProbeData(
        *F.getParent(), Builder.getInt64Ty(), false, "__ppp_likely");
    // No cell has this value, not even an empty one.
    Likely->setInitializer(Builder.getInt64(1));
    Value *Found =
        Builder.findFlatBlock(Shared.target(), Shared.unit(),
                              Builder.getInt64(Layout.Cell), Slow, Likely);
    BasicBlock *Fast = Builder.CreateBr(Body)->getParent();
    Builder.SetInsertPoint(Slow);
    Value *Given = CallStub();
    Builder.store(Given, Likely)->setAtomic(AtomicOrdering::Monotonic);
    Builder.CreateBr(Body);

    Builder.SetInsertPoint(Body, Body->begin());
    Builder.SetCurrentDebugLocation(Prologue);
    PHINode *Either = Builder.CreatePHI(Builder.getPtrTy(), 2, "ppp.block");
    Either->addIncoming(Found, Fast);
    Either->addIncoming(Given, Slow);
    Block = Either;
  }
  add(Builder.counter(Block, abi::EntryCounter), Builder.getInt64(1));
}

/// Each target that the site remembers has an addition of its own, at a
/// constant address.
void FlatEmitter::countTarget(const PlannedSite &Site) {
  assert(Site.Slot + abi::CountersOfTargets <= Plan.CounterCount &&
         "the probe would write outside its block");
  Builder.moveBefore(*Site.Call);
  DebugLoc Location = Builder.getCurrentDebugLocation();
  Value *Target = Builder.CreatePointerBitCastOrAddrSpaceCast(
      Site.Call->getCalledOperand(), Builder.getPtrTy());
  BasicBlock *Head = Site.Call->getParent();
  BasicBlock *Rest = Head->splitBasicBlock(Site.Call);
  Head->getTerminator()->eraseFromParent();
  Builder.SetInsertPoint(Head);
  Builder.SetCurrentDebugLocation(Location);
  int64_t Way =
      -int64_t{sizeof(uint64_t)} * (Site.Slot + abi::CountersOfTargets);
  for (unsigned Left = abi::SlotsOfIndirectCall; Left-- > 0;
       Way += sizeof(abi::Target)) {
    BasicBlock *Same = BasicBlock::Create(F.getContext(), "", &F, Rest);
    BasicBlock *Other = BasicBlock::Create(F.getContext(), "", &F, Rest);
    // The targets are remembered in the order in which they became hot.
    Builder.CreateCondBr(
        Builder.CreateICmpNE(Builder.load(Target->getType(), Block, Way),
                             Target),
        Other, Same,
        Left ? MDBuilder(F.getContext()).createBranchWeights(1, 4)
             : Builder.seldom());
    Builder.SetInsertPoint(Same);
    if (Value *Count = Builder.at(Block, Way + offsetof(abi::Target, Count));
        !addByAssembly(Count, Builder.getInt64(1)))
      Builder.addTo(Count, Builder.getInt64(1));
    Builder.CreateBr(Rest);
    Builder.SetInsertPoint(Other);
  }
  request(Site.NewTarget, Target);
  Builder.CreateBr(Rest);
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
  emitAdditions();
  for (const PlannedRequest &Request : Plan.Requests) {
    CallBase &Call = *Request.Call;
    Builder.moveBefore(Call);
    Call.replaceAllUsesWith(Builder.CreatePtrToInt(
        request(Request.Event, Call.getArgOperand(1)), Call.getType()));
  }
  for (const PlannedSite &Site : Plan.Sites) {
    Builder.moveBefore(*Site.Call);
    countBytes(Site);
    emitRequestsAround(Site);
  }
  for (const PlannedSite &Site : reverse(Plan.Sites)) {
    if (Site.NewTarget != NoIndex)
      countTarget(Site);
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
