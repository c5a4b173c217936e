#include "probes/Forms.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ppprofiler {

/// Of the function's calls, the part that reaches a rare block.
static constexpr double RareFrequency = 0.002;

/// LLVM's LiveRangeShrink walks the rest of a block again at each hint.
static constexpr unsigned MaxHintsInBlock = 200;

static bool mustStayInEntryBlock(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && is_contained({Intrinsic::localescape, Intrinsic::gcroot,
                               Intrinsic::experimental_convergence_entry},
                              Call->getIntrinsicID());
}

Forms::Forms(Function &F, const CodePlan &Plan) {
  DenseMap<const BasicBlock *, unsigned> SitesInBlock;
  for (const PlannedSite &Site : Plan.Sites)
    ++SitesInBlock[Site.Call->getParent()];
  for (const PlannedSite &Site : Plan.Sites)
    if (SitesInBlock[Site.Call->getParent()] > MaxHintsInBlock)
      Unhinted.insert(Site.Call);
  PrefersSize = F.hasOptNone() || F.hasOptSize() ||
                F.hasFnAttribute(Attribute::Cold) ||
                any_of(F.getEntryBlock(), mustStayInEntryBlock);
  if (PrefersSize || Plan.IsFlat || F.size() == 1)
    return;
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (const PlannedSite &Site : Plan.Sites)
    if (Loops[Site.Call->getParent()] && hasHint(*Site.Call))
      Looping.insert(Site.Call);
  if (Plan.Points.empty())
    return;
  BranchProbabilityInfo Branches(F, Loops, nullptr, &Dominators);
  BlockFrequencyInfo Blocks(F, Branches, Loops);
  double Least = RareFrequency * Blocks.getEntryFreq().getFrequency();
  for (const EventPoint &Point : Plan.Points)
    if (Blocks.getBlockFreq(Point.Before->getParent()).getFrequency() < Least)
      Rare.insert(Point.Before);
}

} // namespace ppprofiler
