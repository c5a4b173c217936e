#include "analysis/Hooks.h"
#include "analysis/Options.h"
#include "analysis/TailCalls.h"
#include "analysis/Unwinding.h"
#include "passes/Passes.h"
#include "passes/Remarks.h"
#include "probes/LibraryCalls.h"
#include "probes/PlaceProbes.h"
#include "probes/ProbePlan.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Intrinsics.h"

using namespace llvm;

namespace ppprofiler {

static bool awaitsOwnProbe(const Function &F) {
  Stage Now = stageOf(F);
  return Now != Stage::Unseen && Now != Stage::Finished &&
         Now != Stage::Skipped && SourceFunction::of(F) &&
         !F.isPresplitCoroutine();
}

/// Whether a function with no row of its own needs probes all the same.
static bool needsProbes(const Function &F) {
  if (stageOf(F) == Stage::Skipped && F.callsFunctionThatReturnsTwice())
    return true;
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call &&
           (asHook(I) || Call->getCalledOperand()->getName() == RequestName);
  });
}

namespace {

class CallClassifier {
public:
  CallClassifier(Module &M, ModuleAnalysisManager &Analyses)
      : Functions(Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M)
                      .getManager()) {}

  /// A function of the C or C++ library, which calls no code of the program's
  /// in a way that matters here.
  bool staysInLibrary(const CallBase &Call) const {
    const Function *Callee = Call.getCalledFunction();
    if (!Callee || !Callee->isDeclaration())
      return false;
    auto &Library = Functions.getResult<TargetLibraryAnalysis>(
        *const_cast<Function *>(Call.getFunction()));
    LibFunc Known = NotLibFunc;
    return Callee->isIntrinsic() || Library.getLibFunc(*Callee, Known) ||
           Callee->getName() == RequestName ||
           Callee->getName().starts_with("__cxa_") ||
           Callee->getName().starts_with("_ZNSt7__cxx1112basic_string") ||
           Callee->getName().starts_with("_ZNKSt7__cxx1112basic_string");
  }

  bool mayLoseRow(const CallBase &Call) const {
    if (Call.hasFnAttr(Attribute::ReturnsTwice) ||
        Call.getIntrinsicID() == Intrinsic::eh_sjlj_setjmp ||
        switchesStacks(Call))
      return true;
    if (Call.doesNotReturn() || Call.onlyReadsMemory() ||
        staysInLibrary(Call) || isNoticedCall(Call))
      return false;
    // A callee with a row restores its caller's when it returns.
    const Function *Callee = Call.getCalledFunction();
    return !Callee || Callee->isDeclaration() || !awaitsOwnProbe(*Callee);
  }

private:
  FunctionAnalysisManager &Functions;
};

} // namespace

static CallFacts gatherFacts(Module &M, ArrayRef<Function *> Work,
                             ModuleAnalysisManager &Analyses) {
  CallClassifier Classifier(M, Analyses);
  CallFacts Facts;
  Facts.CyclicTailCalls = findCyclicTailCalls(
      M, [&](const CallBase &Call) { return Classifier.staysInLibrary(Call); });
  for (Function *F : Work) {
    for (Instruction &I : instructions(F)) {
      if (!isRealCall(I))
        continue;
      auto &Call = cast<CallBase>(I);
      if (Classifier.mayLoseRow(Call))
        Facts.MayLoseRow.insert(&Call);
    }
  }
  return Facts;
}

static void remarkRows(const Function &F, SourceFunction Own) {
  if (Own)
    remarkOwnRow(F);
  SmallDenseSet<const MDNode *> Seen = {Own.node()};
  for (const Instruction &I : instructions(F))
    if (Hook Event = asHook(I))
      if (Event.Enters && Seen.insert(Event.Subject.node()).second)
        remarkInlinedRow(I, Event.Subject);
}

/// With no thread state to tell a chain from a single call, every tail call
/// that may be part of a cycle jumps.
static void finishPlainHooks(Function &F, const CallFacts &Facts) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I))
      if (Facts.CyclicTailCalls.contains(Call))
        Calls.push_back(Call);
  hoistExitsAbove(Calls);
}

/// What was inferred from the hooks' attributes is untrue of what they become,
/// and link-time optimisation would act on it.
static void forgetInferredEffects(Module &M) {
  for (Function &F : M)
    if (F.getName() == EnterHookName || F.getName() == ExitHookName ||
        (!F.isDeclaration() && stageOf(F) != Stage::Unseen))
      forgetMemoryEffects(F);
}

PreservedAnalyses LowerPass::run(Module &M, ModuleAnalysisManager &Analyses) {
  SmallVector<Function *> Work;
  for (Function &F : M)
    if (!F.isDeclaration() &&
        (awaitsOwnProbe(F) ||
         (stageOf(F) != Stage::Finished && needsProbes(F))))
      Work.push_back(&F);
  if (Work.empty())
    return PreservedAnalyses::all();

  bool HasRuntime = hasRuntime(Triple(M.getTargetTriple()));
  auto GetsProbes = [&](const Function &F) {
    return HasRuntime && !usesFunclets(F);
  };
  for (Function *F : Work) {
    Stage Now = stageOf(*F);
    if (awaitsOwnProbe(*F) &&
        (Now == Stage::Folded || Now == Stage::Deferred)) {
      HookInserter Hooks(*F);
      Hooks.insertAll();
      if (!GetsProbes(*F))
        addExitsForUnwinding(*F, Hooks);
    }
  }

  CallFacts Facts = gatherFacts(M, Work, Analyses);
  X86Probes Probes(M);
  for (Function *F : Work) {
    SourceFunction Own =
        awaitsOwnProbe(*F) ? ownFunction(*F) : SourceFunction();
    remarkRows(*F, Own);
    if (GetsProbes(*F))
      placeProbes(*F, Own, Facts, Probes);
    else
      finishPlainHooks(*F, Facts);
    setStage(*F, Stage::Finished);
    SourceFunction::detachFrom(*F);
  }
  forgetInferredEffects(M);
  eraseUnusedNames(M);
  return PreservedAnalyses::none();
}

} // namespace ppprofiler
