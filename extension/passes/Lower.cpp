#include "analysis/CopiedCode.h"
#include "analysis/FrontendMarks.h"
#include "analysis/Hooks.h"
#include "analysis/LoopHooks.h"
#include "analysis/Loops.h"
#include "analysis/Options.h"
#include "analysis/TailCalls.h"
#include "analysis/Unwinding.h"
#include "passes/OwnAllocators.h"
#include "passes/Passes.h"
#include "passes/Remarks.h"
#include "probes/DirectCalls.h"
#include "probes/EmitProbes.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ppprofiler {

static bool awaitsOwnProbe(const Function &F) {
  Stage Now = stageOf(F);
  return Now != Stage::Unseen && Now != Stage::Finished &&
         Now != Stage::Skipped && SourceFunction::of(F) &&
         !F.isPresplitCoroutine();
}

static bool isHookOrRequest(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call &&
         (asHook(I) || Call->getCalledOperand()->getName() == RequestName);
}

/// Whether a function that is not in the profile holds code that is.
static bool holdsHooks(const Function &F) {
  return any_of(instructions(F), isHookOrRequest) ||
         any_of(instructions(F), asRepeatMark);
}

static void eraseHooks(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!isHookOrRequest(I))
      continue;
    CallInst *Call = isa<InvokeInst>(I) ? changeToCall(cast<InvokeInst>(&I))
                                        : cast<CallInst>(&I);
    if (!Call->use_empty())
      Call->replaceAllUsesWith(Constant::getNullValue(Call->getType()));
    Call->eraseFromParent();
  }
}

/// Only a probe after its setjmp can tell that a jump has left other functions.
static bool isSkippedJumpTarget(const Function &F) {
  return stageOf(F) == Stage::Skipped && level() != Level::Light &&
         F.callsFunctionThatReturnsTwice();
}

static bool awaitsLowering(const Function &F) {
  return !F.isDeclaration() &&
         (awaitsOwnProbe(F) || isSkippedJumpTarget(F) ||
          (stageOf(F) != Stage::Finished && holdsHooks(F)));
}

/// Only the code generator for Windows knows what to make of funclets.
static bool admitsProbes(const Function &F) {
  return !usesFunclets(F) || isForWindows(*F.getParent());
}

static SourceFunction ownPart(const Function &F) {
  return awaitsOwnProbe(F) ? ownFunction(F) : SourceFunction();
}

static void remarkFunctions(const Function &F) {
  SourceFunction Own = ownPart(F);
  if (Own)
    remarkOwnRow(F);
  SmallDenseSet<const MDNode *> Seen = {Own.node()};
  auto Remark = [&](const Instruction &I, Hook Event) {
    if (Event.Enters && Seen.insert(Event.Subject.node()).second)
      remarkInlinedRow(I, Event.Subject);
  };
  for (const Instruction &I : instructions(F)) {
    Remark(I, asHook(I));
    if (asRepeatMark(I))
      for (Hook Each : hooksOf(I))
        Remark(I, Each);
  }
}

static void markFinished(Function &F) {
  setStage(F, Stage::Finished);
  SourceFunction::detachFrom(F);
}

static SmallPtrSet<CallInst *, 16>
cyclicTailCallsOf(Module &M, FunctionAnalysisManager &Analyses) {
  return findCyclicTailCalls(M, [&](const CallBase &Call) {
    return staysInLibrary(Call,
                          Analyses.getResult<TargetLibraryAnalysis>(
                              *const_cast<Function *>(Call.getFunction())));
  });
}

/// For code that no runtime serves. With no thread state to tell a chain from a
/// single call, every tail call that may be part of a cycle jumps.
static void finishPlainHooks(Module &M, ArrayRef<Function *> Work,
                             FunctionAnalysisManager &Analyses) {
  if (Work.empty())
    return;
  for (Function *F : Work) {
    if (awaitsOwnProbe(*F) &&
        is_contained({Stage::Folded, Stage::Deferred}, stageOf(*F))) {
      HookInserter Hooks(*F);
      Hooks.insertAll();
      addExitsForUnwinding(*F, Hooks);
    }
  }
  auto Cyclic = cyclicTailCallsOf(M, Analyses);
  for (Function *F : Work) {
    SmallVector<CallInst *> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && Cyclic.contains(Call))
        Calls.push_back(Call);
    hoistExitsAbove(Calls);
    markFinished(*F);
  }
}

/// Replaces those of Work that can take their slot as an argument.
static void handOverSlots(MutableArrayRef<Function *> Work,
                          const Target &Machine, ModuleFacts &Facts,
                          FunctionAnalysisManager &Analyses) {
  SmallPtrSet<const Function *, 32> Planned(Work.begin(), Work.end());
  for (Function *&F : Work) {
    if (!canBeHandedSlot(*F, Machine, Planned))
      continue;
    Analyses.clear(*F, F->getName());
    Planned.erase(F);
    std::exchange(F, addSlotArgument(*F))->eraseFromParent();
    Planned.insert(F);
    Facts.CalledDirectly.insert(F);
  }
}

static void placeProbes(Module &M, MutableArrayRef<Function *> Work,
                        const Target &Machine,
                        FunctionAnalysisManager &Analyses) {
  // Not every pipeline has the vectoriser's extension point.
  for (Function *F : Work)
    if (markLoops(*F, Analyses))
      Analyses.invalidate(*F, PreservedAnalyses::none());

  ModuleFacts Facts;
  Facts.IsFlat = level() == Level::Light && none_of(Work, [](Function *F) {
                   return F->hasFnAttribute(InPartsAttribute);
                 });
  if (!Facts.IsFlat)
    handOverSlots(Work, Machine, Facts, Analyses);
  for (Function *F : Work)
    if (awaitsOwnProbe(*F))
      Facts.Probed[F] = ownFunction(*F);
  Facts.CyclicTailCalls = cyclicTailCallsOf(M, Analyses);
  Facts.Returning = ReturningCalls(M);

  LayoutWriter Layouts(M);
  Stubs Shared(M, Machine);
  std::vector<CodePlan> Plans;
  for (Function *F : Work) {
    Plans.push_back(planCode(*F, ownPart(*F), Facts,
                             Analyses.getResult<TargetLibraryAnalysis>(*F),
                             Analyses.getResult<TargetIRAnalysis>(*F)));
    if (Facts.CalledDirectly.contains(F))
      Layouts.noteDirectCallee(*F, Plans.back());
  }
  for (auto [F, Plan] : zip_equal(Work, Plans)) {
    (Plan.IsFlat ? emitFlatProbes : emitPathProbes)(*F, Plan, Layouts, Shared);
    assert(none_of(instructions(*F), isHookOrRequest) &&
           "a hook or a request has outlived lowering");
    if (usesFunclets(*F))
      bindCallsToFunclets(*F);
    markFinished(*F);
  }
  Shared.finish();
}

/// What was inferred from the hooks' attributes is untrue of what they become,
/// and link-time optimisation would act on it.
static void forgetInferredEffects(Module &M) {
  for (Function &F : M)
    if (F.getName() == EnterHookName || F.getName() == ExitHookName ||
        (!F.isDeclaration() && stageOf(F) != Stage::Unseen))
      forgetMemoryEffects(F);
}

PreservedAnalyses MarkLoopsPass::run(Function &F,
                                     FunctionAnalysisManager &Analyses) {
  bool Changed = awaitsLowering(F) && findTarget(*F.getParent()) &&
                 admitsProbes(F) && markLoops(F, Analyses);
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

PreservedAnalyses LowerPass::run(Module &M, ModuleAnalysisManager &Analyses) {
  const Target *Machine = findTarget(M);
  SmallVector<Function *> WithProbes;
  SmallVector<Function *> WithHooks;
  bool HasWork = false;
  for (Function &F : M) {
    if (!awaitsLowering(F))
      continue;
    HasWork = true;
    if (isCopiedCode(F) || (Machine && !Machine->reasonForNoCalls(F).empty())) {
      eraseHooks(F);
      markFinished(F);
      continue;
    }
    remarkFunctions(F);
    (Machine && admitsProbes(F) ? WithProbes : WithHooks).push_back(&F);
  }

  auto &Functions =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  finishPlainHooks(M, WithHooks, Functions);
  if (!WithProbes.empty())
    placeProbes(M, WithProbes, *Machine, Functions);
  if (HasWork) {
    eraseLoopMarks(M);
    forgetInferredEffects(M);
    eraseUnusedNames(M);
  }
  HasWork |= addDetoursToAllocators(M);
  bool Stripped = stripLinesOnlyDebugInfo(M);
  return HasWork || Stripped ? PreservedAnalyses::none()
                             : PreservedAnalyses::all();
}

} // namespace ppprofiler
