#include "analysis/Calls.h"
#include "analysis/FrontendMarks.h"
#include "analysis/Hooks.h"
#include "analysis/Options.h"
#include "analysis/TailCalls.h"
#include "analysis/Unwinding.h"
#include "passes/Passes.h"
#include "passes/Remarks.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ppprofiler {

// docs/compiling.md states these two.
static constexpr unsigned LargeFunctionSize = 100;
static constexpr unsigned MaxTrivialIterations = 16;

static bool isOpaqueCall(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || isa<IntrinsicInst>(Call))
    return false;
  const Function *Callee = Call->getCalledFunction();
  return !Callee || Callee->isDeclaration() ||
         Callee->hasFnAttribute(Attribute::NoInline);
}

/// Such a loop is a short way to write straight code, and will be unrolled.
static bool isTrivialLoop(const Loop &L, ScalarEvolution &Evolution) {
  unsigned HeaderVisits = Evolution.getSmallConstantMaxTripCount(&L);
  return L.isInnermost() && HeaderVisits > 0 &&
         HeaderVisits <= MaxTrivialIterations + 1 &&
         none_of(L.blocks(), [](const BasicBlock *Block) {
           return any_of(*Block, isOpaqueCall);
         });
}

/// A region ends at the latest with its function, which takes an exit.
static bool beginsRegion(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->getCalledOperand()->getName().contains(
                     "ppprofiler_region_begin");
}

static bool isTrivial(Function &F, FunctionAnalysisManager &Analyses) {
  size_t Size = count_if(instructions(F), [](const Instruction &I) {
    return !isa<IntrinsicInst, AllocaInst>(I) && !asHook(I);
  });
  if (Size > LargeFunctionSize || any_of(instructions(F), beginsRegion))
    return false;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  if (BackEdges.empty())
    return true;
  auto &Loops = Analyses.getResult<LoopAnalysis>(F);
  auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  return all_of(BackEdges, [&](const auto &Edge) {
    return Loops.isLoopHeader(Edge.second) &&
           isTrivialLoop(*Loops.getLoopFor(Edge.second), Evolution);
  });
}

static bool isCopyConstructor(const Function &F) {
  if (F.arg_size() != 2 || !F.getName().starts_with("_ZN") ||
      !F.getName().contains("ERKS"))
    return false;
  // The demangler points into the symbol.
  std::string Symbol = F.getName().str();
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Symbol.c_str()) || !Demangler.isCtorOrDtor())
    return false;
  using Text = std::unique_ptr<char, decltype(&std::free)>;
  Text Class(Demangler.getFunctionDeclContextName(nullptr, nullptr), std::free);
  Text Parameters(Demangler.getFunctionParameters(nullptr, nullptr), std::free);
  return Class && Parameters &&
         ("(" + Twine(Class.get()) + " const&)").str() == Parameters.get();
}

static bool callsAndReturns(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm() &&
           !asHook(I) && !Call->doesNotReturn();
  });
}

/// The inliner may copy such a function before this pass has seen it again.
static bool mayCallItself(const Function &F) {
  // So many callees are never all inlined, which gives the same answer.
  constexpr size_t MostCallees = 256;
  SmallSetVector<const Function *, 16> Reached;
  Reached.insert(&F);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    for (const Instruction &I : instructions(*Reached[Next])) {
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (Callee == &F || Reached.size() > MostCallees)
        return true;
      if (Callee && !Callee->isDeclaration())
        Reached.insert(Callee);
    }
  }
  return false;
}

static void eraseOwnHooks(Function &F) {
  SourceFunction Own = ownFunction(F);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (asHook(I).Subject == Own)
      I.eraseFromParent();
}

/// The recursive calls that tail call elimination would turn into a loop.
static SmallVector<CallInst *> findLoopingSelfCalls(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || Call->getCalledFunction() != &F)
      continue;
    std::optional<ReturnPath> Path = ReturnPath::after(*Call);
    if (Path && Path->allowsLoop())
      Calls.push_back(Call);
  }
  return Calls;
}

/// A pad that does nothing but leave rows keeps its calls from being tail
/// calls, and lowering makes such pads by itself. Any other resume needs F's
/// exit, which one that came with an inlined function lacks.
static bool tidyResumes(Function &F) {
  bool Changed = false;
  HookInserter Hooks(F);
  for (BasicBlock &Block : F) {
    Instruction *Resume = Block.getTerminator();
    if (!isa<ResumeInst>(Resume))
      continue;
    bool OnlyLeaves = Block.isLandingPad() && all_of(Block, [](Instruction &I) {
                        return isa<LandingPadInst, ResumeInst>(I) ||
                               I.isDebugOrPseudoInst() ||
                               I.isLifetimeStartOrEnd() || asHook(I).leaves();
                      });
    if (OnlyLeaves) {
      for (Instruction &I : make_early_inc_range(Block)) {
        if (asHook(I)) {
          I.eraseFromParent();
          Changed = true;
        }
      }
    } else if (stageOf(F) == Stage::Hooked &&
               none_of(Block, [Own = ownFunction(F)](Instruction &I) {
                 return asHook(I).Subject == Own;
               })) {
      Hooks.insertExit(*Resume);
      Changed = true;
    }
  }
  return Changed;
}

/// Hooks keep LLVM from seeing that a function writes no memory, and so from
/// hoisting calls to it out of loops, as it does in the real program.
static bool inferPurityPastHooks(Function &F) {
  if (!F.hasExactDefinition() || F.hasOptNone() || F.isPresplitCoroutine() ||
      F.onlyReadsMemory())
    return false;
  bool HasHooks = false;
  bool Reads = false;
  for (const Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    HasHooks |= static_cast<bool>(asHook(I));
    if (asHook(I) || I.isLifetimeStartOrEnd() ||
        (Call && Call->getCalledFunction() == &F))
      continue;
    if (I.mayWriteToMemory())
      return false;
    Reads |= I.mayReadFromMemory();
  }
  if (HasHooks)
    F.setMemoryEffects(F.getMemoryEffects() & (Reads ? MemoryEffects::readOnly()
                                                     : MemoryEffects::none()));
  return HasHooks;
}

/// A short function that calls nothing is over before any clock could tell.
/// With its exit beside its entry, a copy of it needs no more than the count of
/// the block that it is inlined into.
static bool moveExitToEntry(Function &F) {
  // An exit in a funclet is bound to it.
  if (stageOf(F) != Stage::Hooked || F.size() == 1 || !isMomentary(F) ||
      usesFunclets(F))
    return false;
  SourceFunction Own = ownFunction(F);
  SmallVector<Instruction *, 2> Exits;
  Instruction *LastOther = nullptr;
  for (Instruction &I : instructions(F)) {
    Hook Step = asHook(I);
    if (Step && (Step.Enters || Step.Subject != Own)) {
      if (!I.getParent()->isEntryBlock())
        return false;
      LastOther = &I;
    } else if (Step) {
      Exits.push_back(&I);
    }
  }
  if (!LastOther || Exits.empty() || Exits.front()->getParent()->isEntryBlock())
    return false;
  // An inlined callee that is still open there would end too early.
  if (count_if(F.getEntryBlock(), [](Instruction &I) {
        return asHook(I).Enters;
      }) != 1 + count_if(F.getEntryBlock(), [](Instruction &I) {
              return asHook(I).leaves();
            }))
    return false;
  Exits.pop_back_val()->moveAfter(LastOther);
  for (Instruction *Exit : Exits)
    Exit->eraseFromParent();
  return true;
}

/// The stage that F should be in now. The first run comes before any inlining,
/// so it judges a function by its own code alone.
static Stage nextStage(Function &F, bool WaitsToLoop,
                       FunctionAnalysisManager &Analyses) {
  Stage Now = stageOf(F);
  if (Now != Stage::Undecided && Now != Stage::Hooked && Now != Stage::Deferred)
    return Now;
  if (F.isPresplitCoroutine())
    return Stage::Deferred;
  if (level() == Level::Source)
    return Stage::Hooked;
  if (WaitsToLoop)
    return Stage::Deferred;
  if (F.hasFnAttribute(Attribute::NoInline) && Now == Stage::Undecided)
    return Stage::Folded;
  if (Now == Stage::Hooked || !isTrivial(F, Analyses))
    return Stage::Hooked;
  // An unwanted copy is a common cause of slowness, and its constructor looks
  // trivial. What its members' constructors bring in decides.
  if (!isCopyConstructor(F) || !callsAndReturns(F))
    return Stage::Folded;
  return Now == Stage::Undecided && !mayCallItself(F) ? Stage::Deferred
                                                      : Stage::Hooked;
}

PreservedAnalyses SimplifyPass::run(Function &F,
                                    FunctionAnalysisManager &Analyses) {
  Stage Now = stageOf(F);
  if (Now == Stage::Unseen || Now == Stage::Finished)
    return PreservedAnalyses::all();
  bool WillBeProbes = hasRuntime(Triple(F.getParent()->getTargetTriple()));
  SmallVector<CallInst *> SelfCalls = findLoopingSelfCalls(F);

  Stage Next = nextStage(F, !SelfCalls.empty(), Analyses);
  bool Changed = Next != Now;
  if (Changed) {
    setStage(F, Next);
    if (Next != Stage::Hooked) {
      assert(Now != Stage::Folded && "a folded function stays folded");
      eraseOwnHooks(F);
    } else if (Now == Stage::Deferred && !awaitsHash(F)) {
      HookInserter Hooks(F);
      Hooks.insertAll();
      if (!WillBeProbes)
        addExitsForUnwinding(F, Hooks);
      SelfCalls = findLoopingSelfCalls(F);
    }
    if (Next == Stage::Folded && !F.hasFnAttribute(Attribute::NoInline))
      remarkNoRow(F, " where it is inlined: it is small and does not loop");
  }
  Changed |= hoistExitsAbove(SelfCalls);
  if (level() != Level::Source)
    Changed |= inferPurityPastHooks(F);
  else if (WillBeProbes)
    Changed |= moveExitToEntry(F);
  if (WillBeProbes && F.hasPersonalityFn() && !awaitsHash(F))
    Changed |= tidyResumes(F);
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace ppprofiler
