#include "plan/Labels.h"

#include "analysis/Calls.h"
#include "analysis/FrontendMarks.h"
#include "analysis/Options.h"
#include "analysis/TailCalls.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

#define DEBUG_TYPE "ppprofiler"

using namespace llvm;

STATISTIC(NumLabels, "Number of labels in the address map");

namespace ppprofiler {

/// In optimised code, a line's place has at least this many instructions.
static constexpr unsigned LeastInstructionsOfLine = 4;
/// A block of no more than this may become a conditional move, or be copied
/// into its predecessors, unless it has a label.
static constexpr unsigned InstructionsOfSmallBlock = 2;
/// LLVM's LiveRangeShrink walks the rest of a block again at each label. Past
/// this many in one, only a change of function or a call's place gets another.
static constexpr unsigned MostLinesOfBlock = 200;

namespace {

/// Instructions of one block that follow each other, and share a label.
struct LabelledRun {
  Instruction *First;
  ScopeIndex Scope;
  /// NoIndex unless it begins with a call that needs a place of its own.
  unsigned Site;
  unsigned Size = 0;
  /// The instructions of each line.
  SmallVector<std::pair<const DILocation *, unsigned>, 2> Lines = {};

  const DILocation *mainLine() const {
    return Lines.empty() ? nullptr : max_element(Lines, less_second())->first;
  }
};

class LabelPlanner {
public:
  LabelPlanner(Function &F, FrameTable &Frames, CodePlan &Plan);

  void add(const ScopedInstruction &Next);
  void finish();

private:
  bool needsLabel(const BasicBlock &Block, const LabelledRun &Only) const;
  void leaveLoopsToVectoriser();
  bool isOneLiner() const;
  uint32_t placeOf(const LabelledRun &Any);

  Function &F;
  FrameTable &Frames;
  CodePlan &Plan;
  MapVector<BasicBlock *, SmallVector<LabelledRun, 2>> Stretches;
  DenseMap<std::tuple<ScopeIndex, const DIFile *, unsigned>, uint32_t> Places;
  bool MayJump = false;
};

} // namespace

static bool isSameLine(const DILocation &A, const DILocation &B) {
  return A.getLine() == B.getLine() && A.getFile() == B.getFile();
}

LabelPlanner::LabelPlanner(Function &F, FrameTable &Frames, CodePlan &Plan)
    : F(F), Frames(Frames), Plan(Plan) {
  MayJump = any_of(Plan.Sites, [](const PlannedSite &Site) {
    auto *Call = dyn_cast<CallInst>(Site.Call);
    return Call && Call->isTailCall() && ReturnPath::after(*Call);
  });
}

void LabelPlanner::add(const ScopedInstruction &Next) {
  Instruction &I = *Next.Which;
  unsigned Size = machineInstructions(I);
  if (!Size || isa<UnreachableInst>(I) || I.isEHPad() ||
      (isa<BranchInst>(I) && I.getNumSuccessors() == 1))
    return;
  // Only flat code is placed by its return addresses. Other code has a
  // position.
  unsigned Site = Plan.IsFlat ? Next.Site : NoIndex;
  PlannedLine Line = Site == NoIndex ? Frames.lineOf(I.getDebugLoc(), Next.Open)
                                     : PlannedLine{Plan.Sites[Site].Scope,
                                                   Plan.Sites[Site].Location};
  SmallVector<LabelledRun, 2> &Own = Stretches[I.getParent()];
  auto BeginsStretch = [&](const LabelledRun &Last) {
    // Nothing may come between a tail call and its return, or should between a
    // comparison and its branch.
    if (Site != NoIndex || (I.isTerminator() && !isa<InvokeInst>(I) &&
                            (MayJump || !F.hasOptNone())))
      return Site != NoIndex;
    if (Line.Scope != Last.Scope)
      return I.getDebugLoc() || !F.getSubprogram();
    const DILocation *Before = Last.mainLine();
    return Line.Location && Before && !isSameLine(*Line.Location, *Before) &&
           (F.hasOptNone() || (Last.Size >= LeastInstructionsOfLine &&
                               Own.size() < MostLinesOfBlock));
  };
  if (Own.empty() || BeginsStretch(Own.back()))
    Own.push_back({&I, Line.Scope, Site});
  LabelledRun &Last = Own.back();
  Last.Size += Size;
  if (!Line.Location || Line.Scope != Last.Scope)
    return;
  // Lines that share a label for that reason are not known apart.
  if (!F.hasOptNone() && Own.size() >= MostLinesOfBlock)
    return;
  auto *Counted = find_if(Last.Lines, [&](const auto &Each) {
    return isSameLine(*Each.first, *Line.Location);
  });
  (Counted == Last.Lines.end() ? Last.Lines.emplace_back(Line.Location, 0)
                               : *Counted)
      .second += Size;
}

/// Without one, the block's code counts for whatever comes to lie before it.
bool LabelPlanner::needsLabel(const BasicBlock &Block,
                              const LabelledRun &Only) const {
  if (Block.isEntryBlock() || Only.Site != NoIndex)
    return true;
  if (MayJump && isa<ReturnInst>(Only.First))
    return false;
  if (F.hasOptNone() || Only.Size > InstructionsOfSmallBlock)
    return true;
  return any_of(predecessors(&Block),
                [&](const BasicBlock *Before) {
                  auto Found = Stretches.find(const_cast<BasicBlock *>(Before));
                  return Found == Stretches.end()
                             ? Plan.Scopes.size() > 1
                             : Found->second.back().Scope != Only.Scope;
                }) ||
         is_contained(successors(&Block), &Block);
}

/// With link-time optimisation, the vectoriser has yet to run, and takes no
/// loop that has a label in it. One before the loop stands for all of it.
void LabelPlanner::leaveLoopsToVectoriser() {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  auto Calls = [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      return isRealCall(I) && !isa<IntrinsicInst>(I);
    });
  };
  // An outer loop may be the innermost once those in it are unrolled.
  SmallPtrSet<const BasicBlock *, 16> Bare;
  for (Loop *Each : Loops.getLoopsInPreorder()) {
    if (Bare.contains(Each->getHeader()) || any_of(Each->blocks(), Calls))
      continue;
    const LabelledRun *Largest = nullptr;
    for (BasicBlock *Block : Each->blocks()) {
      Bare.insert(Block);
      if (auto Found = Stretches.find(Block); Found != Stretches.end())
        for (const LabelledRun &Part : Found->second)
          if (!Largest || Part.Size > Largest->Size)
            Largest = &Part;
    }
    if (BasicBlock *Before = Each->getLoopPredecessor();
        Before && Largest && isa<BranchInst>(Before->getTerminator()))
      Plan.Labels.push_back(
          {Before, Before->getTerminator(), placeOf(*Largest)});
  }
  Stretches.remove_if(
      [&](const auto &Each) { return Bare.contains(Each.first); });
}

uint32_t LabelPlanner::placeOf(const LabelledRun &Any) {
  if (Any.Site != NoIndex)
    return abi::placeOfSite(Any.Site);
  const DILocation *Line = Any.mainLine();
  auto [Known, IsNew] = Places.try_emplace(
      {Any.Scope, Line ? Line->getFile() : nullptr, Line ? Line->getLine() : 0},
      abi::placeOfSite(Plan.Sites.size() + Plan.Lines.size()));
  if (IsNew)
    Plan.Lines.push_back({Any.Scope, Line});
  return Known->second;
}

/// Time that has no place goes to the function's first line, and unoptimised
/// code has its probes in stubs. So such a function needs no map.
bool LabelPlanner::isOneLiner() const {
  if (!F.hasOptNone() || Plan.Lines.size() != 1 || !Plan.Sites.empty())
    return false;
  const PlannedLine &Only = Plan.Lines.front();
  return !Only.Scope && Only.Location && F.getSubprogram() &&
         Only.Location->getLine() == F.getSubprogram()->getLine();
}

void LabelPlanner::finish() {
  if (!F.hasOptNone() && isForLinkTimeOptimization(*F.getParent()))
    leaveLoopsToVectoriser();
  for (auto &[Block, Own] : Stretches) {
    if (Own.size() == 1 && !needsLabel(*Block, Own.front()))
      continue;
    uint32_t Last = abi::PlaceOfProbes;
    for (const LabelledRun &Each : Own)
      if (uint32_t Place = placeOf(Each); std::exchange(Last, Place) != Place)
        Plan.Labels.push_back(
            {Block, &Each == Own.begin() ? nullptr : Each.First, Place});
  }
  if (isOneLiner()) {
    Plan.Labels.clear();
    Plan.Lines.clear();
  }
  NumLabels += Plan.Labels.size();
}

/// A JIT may have no assembler. A linker script may discard a section that the
/// program has named, and then nothing else may refer to it.
static bool admitsLabels(const Function &F) {
  return !F.hasFnAttribute(MayBeJittedAttribute) && !F.hasSection();
}

void planLabels(Function &F, ArrayRef<ScopedInstruction> Code,
                FrameTable &Frames, CodePlan &Plan) {
  if (!admitsLabels(F))
    return;
  LabelPlanner Planner(F, Frames, Plan);
  for (const ScopedInstruction &Each : Code)
    Planner.add(Each);
  Planner.finish();
}

} // namespace ppprofiler
