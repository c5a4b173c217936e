#include "analysis/CopiedCode.h"
#include "analysis/FrontendFacts.h"
#include "analysis/FrontendMarks.h"
#include "analysis/Hooks.h"
#include "analysis/Options.h"
#include "analysis/Unwinding.h"
#include "passes/IgnoreList.h"
#include "passes/OwnAllocators.h"
#include "passes/Passes.h"
#include "passes/Remarks.h"
#include "passes/TestMarks.h"
#include "targets/Target.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/AddDiscriminators.h"

using namespace llvm;

namespace ppprofiler {

static constexpr StringLiteral HeaderRequestName = "__ppp1_header_request";

static bool isCompilerSupport(StringRef Name) {
  return any_of(ArrayRef<StringRef>{"__ppp", "__clang_", "__llvm_", "asan.",
                                    "hwasan.", "msan.", "tsan.", "sancov."},
                [&](StringRef Prefix) { return Name.starts_with(Prefix); });
}

/// The calls that stay calls go to a library that has no probes, so a count of
/// the inlined ones would be short.
static bool isBorrowedFromSystem(const Function &F) {
  return F.hasAvailableExternallyLinkage() && isDeclaredBySystem(F);
}

/// The code generator adds this intrinsic, and nothing may come before it.
static bool isAsmGotoLanding(const BasicBlock &Block) {
  const auto *First = dyn_cast<IntrinsicInst>(&Block.front());
  return First && First->getIntrinsicID() == Intrinsic::callbr_landingpad;
}

/// Why F is to have no row; empty if it is to have one.
static StringRef reasonToSkip(const Function &F, bool OptedOut,
                              const IgnoreList &Ignored) {
  if (F.hasFnAttribute(Attribute::Naked))
    return ": it is naked, so its body is all the programmer's";
  if (const Target *Machine = findTarget(*F.getParent()))
    if (StringRef Reason = Machine->reasonForNoCalls(F); !Reason.empty())
      return Reason;
  if (isCopiedCode(F))
    return ": the program copies its machine code";
  if (any_of(F, isAsmGotoLanding))
    return ": its asm goto is already prepared for instruction selection";
  if (OptedOut)
    return ": it is declared no_instrument_function";
  if (F.hasFnAttribute(Attribute::NoProfile))
    return ": it is declared no_profile_instrument_function";
  if (Ignored.matches(F))
    return ": it is on the ignore list";
  if (isBorrowedFromSystem(F))
    return ": its definition is in a system library";
  return {};
}

/// Stock clang drops the calls of ppprofiler.h, so a function that makes one
/// may have another hash there. It then goes without LLVM's profile, which must
/// not fail a build that has -Werror.
static void acceptOtherHashes() {
  StringRef Name = "no-pgo-warn-mismatch";
  cl::getRegisteredOptions().lookup(Name)->addOccurrence(0, Name, "true");
}

/// ppprofiler.h calls a function that does nothing, so that it works with any
/// compiler. An opaque call takes its place.
static void connectHeaderRequests(Module &M) {
  Function *Placeholder = M.getFunction(HeaderRequestName);
  if (!Placeholder || Placeholder->arg_size() != 2)
    return;
  if (awaitsHash(*Placeholder))
    acceptOtherHashes();
  FunctionCallee Request =
      M.getOrInsertFunction(RequestName, Placeholder->getFunctionType());
  cast<Function>(Request.getCallee())->setDoesNotThrow();
  // A merged pair of calls would no longer have a constant request.
  cast<Function>(Request.getCallee())->addFnAttr(Attribute::NoMerge);
  Placeholder->replaceAllUsesWith(Request.getCallee());
  Placeholder->eraseFromParent();
}

/// LLVM's sample profiles know a place by its function's symbol, its line and a
/// discriminator. A build that reads one numbers the discriminators just here.
static void nameLocations(Function &F, FunctionAnalysisManager &Analyses) {
  DISubprogram *Described = F.getSubprogram();
  if (!Described)
    return;
  if (Described->getLinkageName().empty() &&
      Described->getName() != F.getName())
    Described->replaceLinkageName(MDString::get(F.getContext(), F.getName()));
  // --coverage would leave out every line that has a discriminator.
  if (!F.getParent()->getNamedMetadata("llvm.gcov"))
    AddDiscriminatorsPass().run(F, Analyses);
}

static void insertHooks(Function &F, bool WithUnwinding) {
  // Calls to a function that is declared const or pure would be merged.
  if (level() == Level::Source)
    forgetMemoryEffects(F);
  HookInserter Hooks(F);
  Hooks.insertAll();
  if (WithUnwinding)
    addExitsForUnwinding(F, Hooks);
}

static void instrument(Function &F, bool WithUnwinding) {
  assert(stageOf(F) == Stage::Unseen && "a function is instrumented once");
  // Hooks in an unsplit coroutine would span its suspensions.
  if (F.isPresplitCoroutine()) {
    setStage(F, Stage::Deferred);
    return;
  }
  setStage(F, Stage::Undecided);
  if (awaitsHash(F)) {
    remarkNoRow(F, " where it is inlined before LLVM's own profile is matched");
    return;
  }
  insertHooks(F, WithUnwinding);
}

PreservedAnalyses InstrumentPass::run(Module &M,
                                      ModuleAnalysisManager &Analyses) {
  Triple Target(M.getTargetTriple());
  if (How == Use::Alone ? level() == Level::Off : !instrumentsByDefault(Target))
    return PreservedAnalyses::all();

  Expected<IgnoreList> Ignored = IgnoreList::load(ignoreListPath());
  if (!Ignored) {
    M.getContext().emitError("ppprofiler: cannot use the ignore list " +
                             toString(Ignored.takeError()));
    return PreservedAnalyses::all();
  }

  // Probes get their cleanup pads last, as an invoke is never a tail call.
  bool WillBeProbes = How == Use::InPipeline && hasRuntime(Target);
  bool LeaveAlone = ownsHookNames(M) || M.getCodeModel() == CodeModel::Kernel;
  auto OptedOut = takeOptOuts(M);
  keepBuild(M);
  std::optional<abi::TestFields> Framework = takeTestFields(M);
  if (WillBeProbes && !LeaveAlone) {
    connectHeaderRequests(M);
    markCountedRegions(M);
    if (Framework)
      markTests(M, *Framework, OptedOut);
    markCopiedCode(M);
    keepCallsOfAllocators(M);
  }

  SourceFunctionMaker Rows(M);
  unsigned Count = 0;
  for (Function &F : M) {
    if (F.isDeclaration() || stageOf(F) != Stage::Unseen ||
        isCompilerSupport(F.getName()))
      continue;
    if (WillBeProbes && !LeaveAlone)
      nameLocations(F, Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M)
                           .getManager());
    if (awaitsHash(F))
      dropLinesOfLoops(F);
    if (LeaveAlone) {
      remarkNoRow(F, ": its module defines a hook, or is part of a kernel");
      continue;
    }
    StringRef Reason = reasonToSkip(F, OptedOut.contains(&F), *Ignored);
    if (!Reason.empty()) {
      remarkNoRow(F, Reason);
      setStage(F, Stage::Skipped);
      continue;
    }
    Rows.make(F).attachTo(F);
    instrument(F, /*WithUnwinding=*/!WillBeProbes);
    ++Count;
  }
  Ignored->remarkUnusedLines(M);
  // Probes need the lines of calls and loops.
  if (!WillBeProbes)
    stripLinesOnlyDebugInfo(M);
  reportInstrumentedCount(Count);
  return PreservedAnalyses::none();
}

// The hash is taken just before the inliner's walk over the call graph, and no
// extension point lies between the two. So the walk's first step serves the
// whole module, and before most of it is inlined. A hook calls a declaration,
// which leaves the call graph as it is.
PreservedAnalyses LateHooksPass::run(LazyCallGraph::SCC &First,
                                     CGSCCAnalysisManager &Analyses,
                                     LazyCallGraph &Graph,
                                     CGSCCUpdateResult &) {
  if (none_of(First, [](const LazyCallGraph::Node &Each) {
        return Each.getFunction().hasFnAttribute(AwaitsHashAttribute);
      }))
    return PreservedAnalyses::all();
  auto &Functions =
      Analyses.getResult<FunctionAnalysisManagerCGSCCProxy>(First, Graph)
          .getManager();
  for (Function &F : *First.begin()->getFunction().getParent()) {
    if (!F.hasFnAttribute(AwaitsHashAttribute))
      continue;
    F.removeFnAttr(AwaitsHashAttribute);
    if (F.isDeclaration() || stageOf(F) != Stage::Hooked)
      continue;
    insertHooks(F, /*WithUnwinding=*/false);
    Functions.invalidate(F, PreservedAnalyses::none());
  }
  return PreservedAnalyses::all();
}

} // namespace ppprofiler
