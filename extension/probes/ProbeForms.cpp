#include "ProbeForms.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ppprofiler {

// Work is counted in instructions.
static constexpr double LongWork = 200;
static constexpr double WorkOfCall = 25;
/// LLVM guesses that loops run 32 times, and the hottest ones are often short.
static constexpr double MaxRepeats = 1;
/// Of the function's calls, the part that reaches a rare block.
static constexpr double RareFrequency = 0.05;

/// A failed check, which never returns, does not keep a function from being
/// one.
static bool callsNothing(const Function &F) {
  return none_of(instructions(F), [](const Instruction &I) {
    bool Fails =
        isa<CallInst>(I) && isa<UnreachableInst>(I.getParent()->back());
    return I.isEHPad() || (isRealCall(I) && !Fails);
  });
}

static double workOf(const Instruction &I) {
  if (isRealCall(I))
    return WorkOfCall;
  return isa<PHINode, CastInst, GetElementPtrInst, AllocaInst, CallBase>(I) ? 0
                                                                            : 1;
}

ProbeForms::ProbeForms(Function &F, const ProbePlan &Plan, bool HasOwnRow) {
  PrefersSize = F.hasOptSize() || F.hasFnAttribute(Attribute::Cold);
  size_t Probes = count_if(
      Plan.actions(), [](const auto &Each) { return !Each.Steps.empty(); });
  // A sample finds a leaf by its address range, from the unwind table.
  IsLeaf = HasOwnRow && Probes == 1 && F.hasUWTable() && !PrefersSize &&
           callsNothing(F);
  if (IsLeaf || PrefersSize)
    return;

  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  BranchProbabilityInfo Branches(F, Loops, nullptr, &Dominators);
  BlockFrequencyInfo Blocks(F, Branches, Loops);
  auto FrequencyAt = [&](const Instruction &I) {
    return static_cast<double>(
        Blocks.getBlockFreq(I.getParent()).getFrequency());
  };
  double Rare = RareFrequency * FrequencyAt(F.getEntryBlock().front());

  DenseMap<const Scope *, double> Entries;
  for (const ProbePlan::Action &Action : Plan.actions()) {
    if (FrequencyAt(*Action.Before) < Rare)
      RarePoints.insert(Action.Before);
    if (Action.Level && !Action.Steps.empty())
      Entries[Action.Level] += FrequencyAt(*Action.Before);
  }
  DenseMap<const Scope *, double> Work;
  for (auto [Point, Open] : Plan.points()) {
    if (FrequencyAt(*Point) < Rare)
      RarePoints.insert(Point);
    double Stretch = workOf(*Point);
    for (const Instruction *I = Point->getPrevNode();
         I && !isRealCall(*I) && !asHook(*I); I = I->getPrevNode())
      Stretch += workOf(*I);
    for (const Scope *Level = Open; !Level->empty();
         Level = Plan.outerLevel(Level)) {
      double Repeats =
          FrequencyAt(*Point) / std::max(Entries.lookup(Level), 1.0);
      Work[Level] += Stretch * std::min(Repeats, MaxRepeats);
      if (Work[Level] >= LongWork)
        LongLevels.insert(Level);
    }
  }
}

X86Probes::Form ProbeForms::at(const Instruction &Point,
                               const Scope *Level) const {
  if (IsLeaf)
    return X86Probes::Form::CountOnly;
  if (PrefersSize || RarePoints.contains(&Point) || LongLevels.contains(Level))
    return X86Probes::Form::Compact;
  return Level ? X86Probes::Form::Inline : X86Probes::Form::CountOnly;
}

} // namespace ppprofiler
