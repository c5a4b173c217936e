#include "ProbeWalk.h"

#include "abi/CodeLayout.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <set>

using namespace llvm;

namespace ppprofiler::test {

bool mayLeave(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return !Call->doesNotThrow();
  if (const auto *Pad = dyn_cast<LandingPadInst>(&I))
    return !Pad->isCleanup() && !Pad->getClause(0)->isNullValue();
  if (const auto *Switch = dyn_cast<CatchSwitchInst>(&I))
    return Switch->unwindsToCaller();
  if (const auto *Return = dyn_cast<CleanupReturnInst>(&I))
    return Return->unwindsToCaller();
  return isa<ReturnInst, ResumeInst>(I);
}

static bool callsStub(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName().starts_with("__ppp");
}

/// The event that a call to a stub passes, when its block is reached From
/// there.
static const abi::Event &eventOf(const Instruction &Call,
                                 const BasicBlock *From) {
  const Value *Address =
      Call.getOperand(0)->DoPHITranslation(Call.getParent(), From);
  int64_t Offset = 0;
  const auto *Layout = cast<GlobalVariable>(GetPointerBaseWithConstantOffset(
      Address, Offset, Call.getModule()->getDataLayout()));
  StringRef Bytes =
      cast<ConstantDataArray>(Layout->getInitializer()->getAggregateElement(0U))
          ->getRawDataValues();
  return *reinterpret_cast<const abi::Event *>(Bytes.data() + Offset);
}

/// A probe calls its stub in the first successor of a branch that is all but
/// never taken. The tests' own branches have no weights.
static bool testsSlot(const Instruction &Branch) {
  return isa<BranchInst>(Branch) && Branch.hasMetadata(LLVMContext::MD_prof);
}

namespace {

struct Walk {
  const BasicBlock *From = nullptr;
  const BasicBlock *Block = nullptr;
  bool HasEntered = false;
  std::vector<uint32_t> OpenScopes;

  bool operator<(const Walk &Other) const {
    return std::tie(From, Block, HasEntered, OpenScopes) <
           std::tie(Other.From, Other.Block, Other.HasEntered,
                    Other.OpenScopes);
  }

  /// These give what is wrong, or null.
  const char *take(const abi::Event &Event);
  const char *pass(const Instruction &I, bool WithUnwinding);
};

} // namespace

const char *Walk::take(const abi::Event &Event) {
  bool IsEntry = is_contained({abi::EventKind::Entry, abi::EventKind::FlatEntry,
                               abi::EventKind::DirectEntry},
                              Event.Kind);
  if (IsEntry == std::exchange(HasEntered, true))
    return "the entry is not the first event, or not the only one";
  for (abi::Step Step : ArrayRef(
           reinterpret_cast<const abi::Step *>(&Event + 1), Event.StepCount)) {
    if (!(Step & 1)) {
      if (is_contained(OpenScopes, Step >> 1))
        return "a scope is entered while it is open";
      OpenScopes.push_back(Step >> 1);
    } else if (OpenScopes.empty() || OpenScopes.back() != Step >> 1) {
      return "a scope is left that is not the innermost";
    } else {
      OpenScopes.pop_back();
    }
  }
  return nullptr;
}

const char *Walk::pass(const Instruction &I, bool WithUnwinding) {
  if (callsStub(I))
    return take(eventOf(I, From));
  const auto *Call = dyn_cast<CallBase>(&I);
  bool Calls = Call && !Call->isInlineAsm() && !Call->getIntrinsicID();
  if ((Calls || isa<ReturnInst>(I)) && !HasEntered)
    return "the function's code runs before its entry";
  bool Ends = isa<ReturnInst>(I) || (Call && Call->isMustTailCall()) ||
              (WithUnwinding && mayLeave(I));
  return Ends && !OpenScopes.empty() ? "the function ends with a scope open"
                                     : nullptr;
}

std::string walkProbes(const Function &F, bool WithUnwinding) {
  std::set<Walk> Seen;
  std::vector<Walk> Work(1);
  Work.front().Block = &F.getEntryBlock();
  while (!Work.empty()) {
    Walk Now = std::move(Work.back());
    Work.pop_back();
    if (!Seen.insert(Now).second)
      continue;
    for (const Instruction &I : *Now.Block)
      if (const char *Problem = Now.pass(I, WithUnwinding))
        return (Twine(Problem) + ", at " + I.getOpcodeName() + " in " +
                Now.Block->getName())
            .str();
    for (const BasicBlock *Next : successors(Now.Block)) {
      Work.push_back({Now.Block, Next, Now.HasEntered, Now.OpenScopes});
      if (testsSlot(*Now.Block->getTerminator()))
        break;
    }
  }
  return "";
}

} // namespace ppprofiler::test
