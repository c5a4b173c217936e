#include "plan/Pieces.h"

#include "analysis/Calls.h"
#include "analysis/Compatibility.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ppprofiler {

/// A function that calls others saves and restores registers.
static constexpr unsigned InstructionsOfFrame = 8;
/// A jump through a table, with its check of the bounds.
static constexpr unsigned InstructionsOfSwitch = 5;
/// A vector operation that the processor lacks takes no more than this.
static constexpr int64_t MostInstructionsOfVector = 64;

/// A target's model of costs may abort on scalable ones.
static bool hasFixedVectors(const Instruction &I) {
  SmallVector<const Type *, 4> Types = {I.getType()};
  for (const Value *Each : I.operand_values())
    Types.push_back(Each->getType());
  return any_of(Types, [](const Type *Each) { return Each->isVectorTy(); }) &&
         none_of(Types, [](const Type *Each) { return Each->isScalableTy(); });
}

/// Whether instruction selection is likely to make it part of its user.
static bool isOperandOfUser(const Instruction &I) {
  if (!I.hasOneUse())
    return false;
  const auto *User = cast<Instruction>(I.user_back());
  return User->getParent() == I.getParent() &&
         isa<BinaryOperator, CmpInst, CallBase>(User);
}

/// The machine instructions that I becomes on average, in abi::SizeScale. That
/// includes the copies that register allocation adds.
static unsigned sizeOf(const Instruction &I, const TargetTransformInfo &Costs) {
  constexpr unsigned One = abi::SizeScale;
  if (isa<PHINode>(I))
    return One / 2;
  if (hasFixedVectors(I) && !isRealCall(I)) {
    InstructionCost Cost =
        Costs.getInstructionCost(&I, TargetTransformInfo::TCK_CodeSize);
    if (Cost.isValid())
      return One *
             std::clamp<int64_t>(valueOf(Cost), 0, MostInstructionsOfVector);
  }
  if (const auto *Choice = dyn_cast<SwitchInst>(&I))
    return One * std::min(2 * Choice->getNumCases(), InstructionsOfSwitch);
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
    return Address->hasAllConstantIndices() ? One / 4 : One * 3 / 4;
  if (isa<CastInst>(I))
    return I.getType()->isFloatingPointTy() ||
                   I.getOperand(0)->getType()->isFloatingPointTy()
               ? One
               : One / 2;
  if (isa<LoadInst>(I) && isOperandOfUser(I))
    return One / 2;
  if (isa<SelectInst>(I))
    return One * 3 / 2;
  if (isa<BinaryOperator>(I))
    return One * 5 / 4;
  if (const auto *Copy = dyn_cast<MemIntrinsic>(&I); Copy && !isRealCall(I)) {
    constexpr uint64_t BytesAtOnce = 16;
    return One * (isa<MemTransferInst>(Copy) ? 2 : 1) *
           divideCeil(cast<ConstantInt>(Copy->getLength())->getZExtValue(),
                      BytesAtOnce);
  }
  return One * machineInstructions(I);
}

/// Optimised code mostly falls through, and its returns are part of its frame.
/// Unoptimised code has lines, such as a break, that are nothing but a jump.
static bool isFree(const Instruction &I) {
  if (isa<UnreachableInst>(I) || I.isEHPad())
    return true;
  const auto *Branch = dyn_cast<BranchInst>(&I);
  return !I.getFunction()->hasOptNone() &&
         (isa<ReturnInst>(I) || (Branch && Branch->isUnconditional()));
}

PieceTable::PieceTable(ArrayRef<ScopedInstruction> Code,
                       const TargetTransformInfo &Costs, FrameTable &Frames,
                       CodePlan &Plan)
    : Frames(Frames), Plan(Plan) {
  OfInstruction.reserve(Code.size());
  for (const ScopedInstruction &Each : Code) {
    const DILocation *At = Each.Which->getDebugLoc();
    if (unsigned Size = isFree(*Each.Which) ? 0 : sizeOf(*Each.Which, Costs))
      OfInstruction[Each.Which] = {abi::NoSource, Frames.frameOf(At, Each.Open),
                                   At, Size, Each.Site};
  }
}

static auto instructionsOf(const Segment &Any) {
  return make_range(Any.First->getIterator(),
                    std::next(Any.Last->getIterator()));
}

bool PieceTable::hasPieces(const Segment &Any) const {
  return any_of(instructionsOf(Any), [&](const Instruction &I) {
    return OfInstruction.contains(&I);
  });
}

void PieceTable::add(const PlannedPiece &More) {
  const DILocation *At = More.Location;
  auto [Known, IsNew] =
      Indices.try_emplace({More.Count, More.Frame, At ? At->getLine() : 0,
                           At ? At->getDiscriminator() : 0},
                          Plan.Pieces.size());
  if (IsNew ||
      (More.Site != NoIndex && Plan.Pieces[Known->second].Site != NoIndex))
    return Plan.Pieces.push_back(More);
  PlannedPiece &Alike = Plan.Pieces[Known->second];
  Alike.Size += More.Size;
  Alike.Site = std::min(Alike.Site, More.Site);
}

void PieceTable::addEntries(const PlannedEvent &Event, abi::Source Count) {
  auto Entering = make_filter_range(Event.Steps,
                                    [](abi::Step Each) { return !(Each & 1); });
  for (auto [Step, Hook] : zip_equal(Entering, Event.Hooks)) {
    ScopeIndex Scope = Step >> 1;
    const DILocation *Call = Hook ? Hook->getInlinedAt() : nullptr;
    // A mark has lost the locations of its hooks, but their code has some.
    if (!Hook && Scope)
      if (auto Copy = find_if(Plan.Frames,
                              [&](const PlannedFrame &Each) {
                                return Each.Scope == Scope && Each.Call;
                              });
          Copy != Plan.Frames.end())
        Call = Copy->Call;
    // The line of the call runs, even if it has no instruction of its own.
    if (Call)
      add({Count, Frames.frameOf(Call, 0), Call});
    Plan.Entries.push_back(
        {Scope, Count, Call ? Frames.lineOf(Call, 0).Location : nullptr});
  }
}

void PieceTable::finish(ArrayRef<Segment> Segments) {
  const Function &F = *Segments.front().First->getFunction();
  const abi::Source Calls = abi::makeSource(abi::SourceKind::Entries);
  const DILocation *Start = nullptr;
  if (DISubprogram *Described = F.getSubprogram())
    Start = DILocation::get(F.getContext(), Described->getLine(), 0, Described);
  add({Calls, Frames.frameOf(Start, 0), Start,
       abi::SizeScale * (Plan.Sites.empty() ? 1 : 1 + InstructionsOfFrame)});
  for (const Segment &Each : Segments) {
    for (const Instruction &I : instructionsOf(Each)) {
      if (auto Found = OfInstruction.find(&I); Found != OfInstruction.end()) {
        Found->second.Count = Each.Count;
        Found->second.Loop = Each.Loop;
        add(Found->second);
      }
    }
  }
  addEntries(Plan.entry(), Calls);
  for (const EventPoint &Point : Plan.Points)
    addEntries(Plan.Events[Point.Event], Point.Count);
}

} // namespace ppprofiler
